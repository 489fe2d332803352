package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"sweeper/rules"
	"sweeper/sweep/resource"
)

var vocabulary = Vocabulary{
	Kinds:    []resource.Kind{resource.VPC, resource.Subnet, resource.Group, resource.Interface, "load-balancer", "elastic-ip", "launch-template"},
	Services: []string{"appstream", "sagemaker"},
}

// minimal takes two lines.
const minimal = "accounts: [{id: 111122223333}]\nregions: [us-west-2]\n"

const everyKey = `
accounts:
  - {id: 012345670123, name: 007, role: "arn:aws-cn:iam::012345670123:role/a/b", external_id: 1e3, profile: no}
  - {id: 012345678901, regions: all}
organization: {units: [ou-ab12-cdef3456, r-ab12], exclude: 444455556666, role: Sweeper}
regions: [us-gov-west-1, eusc-de-east-1, us-gov-west-1]
exclude_regions: cn-north-1
min_age: 1d12h
wait: 0s
call_timeout: 5s
max_deletes: 010
state: s3://bucket/prefix
history_retention: 30d
skip_services: appstream
daemon:
  schedule: "@every 6h"
  timezone: Europe/Berlin
  observe: 0s
  delete: true
  listen: off
  hosts: Bastion.example.com
  sweep_above: 80%
notify: {webhook_env: HOOK}
`

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("/etc/sweeper/sweeper.yaml", []byte(text), vocabulary)
	require.NoError(t, err)
	return c
}

func TestEveryKey(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	regions := []string{"us-gov-west-1", "eusc-de-east-1"}
	assert.Equal(t, &Config{
		Path: "/etc/sweeper/sweeper.yaml",
		Accounts: []Account{
			{ID: "012345670123", Name: "007", Regions: regions, Access: Access{"arn:aws-cn:iam::012345670123:role/a/b", "1e3", "no"}},
			{ID: "012345678901", Regions: []string{AllRegions}},
		},
		Organization:     &Organization{[]string{"ou-ab12-cdef3456", "r-ab12"}, []string{"444455556666"}, Access{Role: "Sweeper"}},
		Regions:          regions,
		ExcludeRegions:   []string{"cn-north-1"},
		MinAge:           36 * time.Hour,
		CallTimeout:      5 * time.Second,
		MaxDeletes:       10,
		State:            "s3://bucket/prefix",
		HistoryRetention: 30 * 24 * time.Hour,
		SkipServices:     []string{"appstream"},
		Rules:            Default().Rules,
		Daemon:           Daemon{Schedule: "@every 6h", Timezone: berlin, Delete: true, Hosts: []string{"bastion.example.com"}, SweepAbove: 0.8},
		Notify:           Notify{WebhookEnv: "HOOK"},
	}, mustParse(t, everyKey))
}

func TestUnsetKeysKeepTheirDefaults(t *testing.T) {
	c := mustParse(t, minimal+"rules: []\nprotect: []\ndaemon: {}")
	c.Path, c.Accounts, c.Regions = "", nil, nil
	assert.Equal(t, Default(), c)
}

func TestSpellingsOfOneFile(t *testing.T) {
	const clean = minimal + `min_age: 3h
rules:
  - name: a
    kinds: [vpc]
    match: {tags: {example.com/run: ["007"], ephemeral: ["true"]}}
  - name: b
    kinds: [vpc]
    min_age: 5h
    match: {tags: {example.com/run: ["007"], ephemeral: ["true"]}}
protect:
  - name: [größe-*]
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":         clean,
		"windows":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":        utf16,
		"markers":       "---\n" + clean + "...\n",
		"single values": strings.NewReplacer("[", "", "]", "", `"`, "").Replace(clean),
		"anchors": minimal + `min_age: 3h
rules:
  - &a {name: a, kinds: &kinds [vpc], match: {tags: {<<: [{example.com/run: 007}, {example.com/run: 8}], ephemeral: true}}}
  - {name: b, <<: *a, kinds: *kinds, min_age: 5h}
protect: {name: größe-*}`,
		"json": "{\n\t" + `"accounts":[{"id":111122223333}],"regions":["us-west-2"],"min_age":"3h","rules":[
			{"name":"a","kinds":["vpc"],"match":{"tags":{"example.com/run":"007","ephemeral":true}}},
			{"name":"b","kinds":["vpc"],"min_age":"5h","match":{"tags":{"example.com/run":"007","ephemeral":true}}}],
			"protect":[{"name":"gr\u00f6\u00dfe-*"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			c := mustParse(t, text)
			vpc := &resource.Resource{Name: "Größe-1", Tags: map[string]string{"example.com/run": "007", "ephemeral": "true"}}
			vpc.Kind = resource.VPC
			assert.Equal(t, "111122223333", c.Accounts[0].ID)
			assert.Equal(t, rules.Match{Rules: []string{"b", "a"}, MinAge: 5 * time.Hour}, c.Rules.Match(vpc, nil))
			_, protected := c.Rules.Protects(vpc, nil)
			assert.True(t, protected)
			vpc.Tags["example.com/run"] = "7"
			assert.Empty(t, c.Rules.Match(vpc, nil).Rules)
		})
	}
}

func TestStateFolder(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for typed, want := range map[string]string{"/var/lib/x/": "/var/lib/x", "../x": "/etc/x", "~/x": "/home/me/x"} {
		assert.Equal(t, want, mustParse(t, minimal+"state: "+typed).State)
	}
}

func TestFindAndLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	path, found := Find("missing.yaml")
	assert.True(t, found)
	_, err := Load(path, vocabulary)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile("sweeper.yaml", Sample("012345670123", "eu-west-1"), 0o600))
	path, _ = Find("")
	c, err := Load(path, vocabulary)
	require.NoError(t, err)
	assert.Equal(t, []Account{{ID: "012345670123", Regions: []string{"eu-west-1"}}}, c.Accounts)
}

func TestSample(t *testing.T) {
	shipped, err := os.ReadFile("../sweeper.yaml")
	require.NoError(t, err)
	assert.Equal(t, string(shipped), string(Sample("", "")), "sweeper.yaml and config/sample.yaml must be the same")

	uncommented := strings.NewReplacer("  # - ", "  - ", "  #   ", "    ").Replace(sample)
	assert.Len(t, mustParse(t, uncommented).Rules.Names(), len(mustParse(t, sample).Rules.Names())+1)
}

func TestTheManualNamesEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	var check func(*shape)
	check = func(s *shape) {
		if s.item != nil {
			check(s.item)
		}
		for key, field := range s.fields {
			assert.True(t, strings.Contains(string(manual), "| `"+key+"` |"), key)
			check(field)
		}
	}
	check(documentShape)
}

func TestWebhookSources(t *testing.T) {
	const address = "https://hooks.example.com/SECRET"
	file := filepath.Join(t.TempDir(), "hook")
	fromFile := mustParse(t, minimal+"notify: {webhook_file: "+file+"}").Notify
	_, err := fromFile.URL()
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(file, []byte(address+"\r\n"), 0o600))
	t.Setenv("HOOK", address)
	for n, want := range map[Notify]string{{}: "", {Webhook: address}: address, {WebhookEnv: "HOOK"}: address, fromFile: address} {
		got, err := n.URL()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, value := range []string{"", "hooks.example.com/SECRET", address + "%zz"} {
		t.Setenv("HOOK", value)
		_, err := Notify{WebhookEnv: "HOOK"}.URL()
		require.ErrorContains(t, err, `"HOOK"`)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}
