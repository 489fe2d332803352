//go:build interop

package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"
)

func TestOpenTofuFindsTheOtherStackUnchanged(t *testing.T) {
	t.Parallel()
	tg := motoTarget(t, "eu-west-1")
	// No rule for the NAT gateway's address, which moto never disassociates.
	sh := tg.configure(t, `[{name: networks, kinds: [vpc], match: {name: tf-acc-*}},
		{name: leftovers, kinds: [db-subnet-group, launch-template], match: {vpc: {name: tf-acc-*}}}]`)
	require.NoError(t, os.CopyFS(sh.dir, os.DirFS("testdata/tofu")))
	sh.run(t, "tofu", "init", "-no-color", "-plugin-dir="+localProvider(t))
	sh.run(t, "tofu", "apply", "-no-color", "-auto-approve")

	var leaked []string
	require.NoError(t, json.Unmarshal([]byte(sh.run(t, "tofu", "output", "-json", "leaked")), &leaked))
	kept := &network{t: t, api: ec2.NewFromConfig(tg.config), name: "staging", vpc: new(sh.run(t, "tofu", "output", "-raw", "kept_vpc"))}
	before := kept.inventory(t.Context())

	require.Subset(t, deletedIDs(t, sh.sweeper(t, "sweep", "--yes")), leaked)

	// The exit status is 2 if anything differs. OpenTofu does not watch an instance's ENI or a default group; the inventory does.
	sh.run(t, "tofu", "plan", "-no-color", "-detailed-exitcode", "-target=module.kept", "-target=aws_instance.kept")
	require.Equal(t, before, kept.inventory(t.Context()))

	// moto gives the wrong error for a missing ACL, which would stop the refresh.
	const unchecked = "module.leaked.aws_network_acl.private"
	sh.run(t, "tofu", "apply", "-no-color", "-auto-approve", "-refresh-only", "-exclude="+unchecked)
	left := regexp.MustCompile(`module\.leaked\.aws_\S+`).FindAllString(sh.run(t, "tofu", "state", "list"), -1)
	require.Equal(t, []string{"module.leaked.aws_eip.nat", unchecked}, left)
}

// localProvider returns a plugin folder that offers the installed AWS provider, so that nothing is downloaded.
func localProvider(t *testing.T) string {
	found, err := filepath.Glob(filepath.Join(os.Getenv("SWEEPER_TEST_TOFU_PLUGINS"), "*/hashicorp"))
	require.NoError(t, err)
	require.NotEmpty(t, found, "SWEEPER_TEST_TOFU_PLUGINS has no AWS provider: run .ci/install-tools, then make interop")
	providers, err := filepath.Glob(filepath.Join(found[0], "aws/*/*"))
	require.NoError(t, err)

	folder := t.TempDir()
	for _, provider := range providers {
		link := filepath.Join(folder, "sweeper.test/local", strings.TrimPrefix(provider, found[0]))
		require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
		require.NoError(t, os.Symlink(provider, link))
	}
	return folder
}
