package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/maps"
	"github.com/rogpeppe/go-internal/testscript"

	"sweeper/sweep/sim"
)

// These commands build the simulated world.

var specs = map[string]func(map[string]any) (sim.Spec, error){
	"VPC": decode[sim.VPC], "Subnet": decode[sim.Subnet], "Group": decode[sim.Group], "Interface": decode[sim.Interface],
	"Address": decode[sim.Address], "NATGateway": decode[sim.NATGateway], "Endpoint": decode[sim.Endpoint],
	"Instance": decode[sim.Instance], "Function": decode[sim.Function], "SageMakerEndpoint": decode[sim.SageMakerEndpoint],
	"Stack": decode[sim.Stack],
}

func decode[S sim.Spec](fields map[string]any) (sim.Spec, error) {
	var spec S
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: &spec, WeaklyTypedInput: true, ErrorUnused: true,
		DecodeHook: mapstructure.ComposeDecodeHookFunc(mapstructure.StringToTimeDurationHookFunc(), mapstructure.StringToSliceHookFunc(",")),
	})
	if err == nil {
		err = decoder.Decode(maps.Unflatten(fields, "."))
	}
	return spec, err
}

func in(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	s := sceneOf(ts)
	s.region = s.world.Region(args[0], args[1])
}

func network(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	built := sceneOf(ts).region.Network(unescape(ts, args[1]), tags(ts, args[2:])...)
	ts.Setenv(args[0], built.VPC)
	ts.Setenv(args[0]+"_subnet", built.Subnets[0])
	ts.Setenv(args[0]+"_group", built.Groups[0])
}

func add(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	build, known := specs[args[1]]
	if !known {
		ts.Fatalf("scripts cannot add a %s", args[1])
	}
	fields := map[string]any{}
	for _, arg := range args[2:] {
		name, value, _ := strings.Cut(arg, "=")
		fields[name] = unescape(ts, value)
	}
	spec, err := build(fields)
	ts.Check(err)
	ts.Setenv(args[0], sceneOf(ts).region.Add(spec))
}

// draining fills regions that sort before the home region, each with an ENI that Lambda will not release during the test.
func draining(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	for i := range number(ts, args[0]) {
		region := sceneOf(ts).world.Region(homeAccount, "ap-east-"+strconv.Itoa(i+1))
		built := region.Network("shared")
		eni := sim.LambdaInterface("resize", built.Subnets[0], built.Groups[0])
		eni.DrainsIn = time.Hour
		region.Add(eni)
	}
}

func tag(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	regionOf(ts, args[0]).Set(args[0], tags(ts, args[1:])...)
}

func regionOf(ts *testscript.TestScript, key string) *sim.Region {
	r := withContents(ts, key)[0]
	return sceneOf(ts).world.Region(r.Account, r.Region)
}

func tags(ts *testscript.TestScript, pairs []string) (options []sim.Option) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		options = append(options, sim.Tagged(key, unescape(ts, value)))
	}
	return options
}

// unescape lets a script write control characters as Go does.
func unescape(ts *testscript.TestScript, text string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return plain
}

func remove(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	for _, key := range args {
		regionOf(ts, key).Remove(key)
	}
}

func quota(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	limit, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	sceneOf(ts).region.SetQuota(args[0], limit)
}

func disable(ts *testscript.TestScript, _ []string) { sceneOf(ts).region.Disable() }

func unit(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	s := sceneOf(ts)
	if !s.organized {
		s.world.Organize(homeAccount)
		s.organized = true
	}
	s.world.AddUnit(args[0], args[1])
}

func member(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	s := sceneOf(ts)
	s.world.AddMember(sim.Member{ID: args[0], Name: "team-" + args[0][:4], Unit: args[1], State: strings.Join(args[2:], "")})
	s.region = s.world.Region(args[0], homeRegion)
}
