package main

import (
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sweeper/config"
	"sweeper/sweep/sim"
	"sweeper/sweep/state/s3fake"
)

// Scripts start with credentials for this account and region.
const (
	homeAccount = "111122223333"
	homeRegion  = "us-west-2"
)

func TestMain(m *testing.M) {
	// Scripts spend much of their time waiting, so more of them run at once than a small machine has cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"sweeper": main})
}

// TestScripts runs the real program against a simulated AWS. testdata/README.md lists the commands that scripts have.
func TestScripts(t *testing.T) {
	if path, found := config.Find(""); found {
		t.Skipf("scripts with no config of their own would act on %s", path)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), Setup: setUp, RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds: map[string]command{
			"in": always(in), "network": always(network), "add": always(add), "remove": always(remove), "tag": always(tag),
			"quota": always(quota), "disable": always(disable), "unit": always(unit), "member": always(member),
			"refuse": always(refuse), "hang": always(hang), "hung": always(hung), "heal": always(heal),
			"gone": gone, "untouched": always(untouched), "nowrites": always(noWrites),
			"calls": always(calls), "resetcalls": always(resetCalls), "allowed": allowed,
			"exits": always(exits), "signal": always(sendSignal), "exited": always(exited), "await": always(await),
			"capture": always(capture), "fetch": always(fetch), "json": hasJSON,
			"draining": always(draining), "objects": always(objects), "s3later": always(s3Later),
		},
	})
}

type command = func(ts *testscript.TestScript, negated bool, args []string)

// always makes a command that refuses a leading "!", rather than ignore it.
func always(run func(*testscript.TestScript, []string)) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts, args)
	}
}

func needArgs(ts *testscript.TestScript, args []string, atLeast int) {
	if len(args) < atLeast {
		ts.Fatalf("got %d arguments, want at least %d", len(args), atLeast)
	}
}

// scene is all that one script plays against.
type scene struct {
	world *sim.World
	// region is where new resources go.
	region *sim.Region
	bucket *s3fake.Server
	// organized is set once there is an organization.
	organized bool
	faults
	signalled
}

type sceneKey struct{}

func sceneOf(ts *testscript.TestScript) *scene { return ts.Value(sceneKey{}).(*scene) }

func setUp(env *testscript.Env) error {
	world := sim.New(sim.Options{Seed: 1})
	s := &scene{world: world, region: world.Region(homeAccount, homeRegion), bucket: s3fake.Start("sweeper-state")}
	aws := httptest.NewServer(world)
	env.Values[sceneKey{}] = s
	env.Defer(func() {
		s.heal()
		aws.Close()
		s.bucket.Close()
	})
	rules, err := filepath.Abs(filepath.Join("testdata", "rules.yaml"))
	if err != nil {
		return err
	}
	home := filepath.Join(env.WorkDir, "home")
	for name, value := range map[string]string{
		"HOME": home, "XDG_STATE_HOME": filepath.Join(env.WorkDir, "state"), "TZ": "UTC", "TERM": "xterm", "RULES": rules,
		"AWS_ENDPOINT_URL": aws.URL, "AWS_ENDPOINT_URL_S3": s.bucket.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": sim.AccessKey(homeAccount), "AWS_SECRET_ACCESS_KEY": sim.SecretKey, "AWS_REGION": homeRegion,
		// The race detector would otherwise sleep for a second at every exit.
		"GORACE": "atexit_sleep_ms=0",
	} {
		env.Setenv(name, value)
	}
	return os.MkdirAll(home, 0o700)
}
