# build, demo and test need only Go and make. `.ci/install-tools` gets what lint and interop need.

VERSION  ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null | sed 's/^v//' | grep . || echo 0.0.0-dev)
ARCH     ?= $(shell go env GOHOSTARCH)
DIST     ?= dist
FUZZTIME ?= 30s
# The race detector needs a C compiler. `make test RACE=` does without both.
RACE     ?= -race
TOOLS    ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sweeper-tools

# One set of flags for every target: each other set compiles the AWS SDK again.
export CGO_ENABLED := 0
export GOFLAGS     := $(GOFLAGS) -trimpath

BUILD      = go build -ldflags '-s -w -X main.version=$(VERSION)'
WITH_TOOLS = PATH="$(TOOLS)/bin:$$PATH" SWEEPER_TEST_TOFU_PLUGINS="$${SWEEPER_TEST_TOFU_PLUGINS:-$(TOOLS)/plugins}"

.PHONY: build demo test lint interop package bench soak fuzz live clean

build:
	$(BUILD) -o bin/sweeper ./cmd/sweeper

demo: build
	bin/sweeper demo

test:
ifneq ($(RACE),)
	@command -v $(firstword $(shell go env CC)) >/dev/null || \
		{ echo 'The race detector needs a C compiler. Install one, or run: make test RACE=' >&2; exit 2; }
endif
	CGO_ENABLED=$(if $(RACE),1,0) go test $(RACE) ./...

lint:
	go vet -tags interop,live ./...
	$(WITH_TOOLS) golangci-lint run

# -count=1: Go's test cache does not see the tools, nor the files that they read.
interop:
	$(WITH_TOOLS) .ci/with-moto go test -tags interop -count=1 -timeout 20m ./...

package:
	$(if $(filter amd64 arm64,$(ARCH)),,$(error ARCH must be amd64 or arm64))
	GOOS=linux GOARCH=$(ARCH) $(BUILD) -o '$(DIST)/linux_$(ARCH)/sweeper' ./cmd/sweeper
	deploy/package/build.sh '$(VERSION)' $(ARCH) '$(DIST)/linux_$(ARCH)/sweeper' '$(DIST)'

bench:
	SWEEPER_FULL_SIZE=1 go test -count=1 -v -run '^TestShapes$$' ./sweep | grep -v '^=== \|--- PASS'
	go test -p 1 -run '^$$' -bench . ./...

soak:
	SWEEPER_SOAK=1 go test -v -count=1 ./sweep/property -timeout 0

# Go fuzzes one target at a time.
fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Creates and deletes free resources in a real account, with the ambient credentials and region.
live:
	$(if $(and $(ACCOUNT),$(filter command line,$(origin ACCOUNT))),,$(error Name the account to test in: make live ACCOUNT=111122223333))
	go test -tags live -count=1 -timeout 20m -v -run '^TestLive$$' ./cmd/sweeper/interop -account '$(ACCOUNT)'

clean:
	rm -rf bin dist
