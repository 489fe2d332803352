package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func refusal(t *testing.T, text string) string {
	t.Helper()
	_, err := Parse("f", []byte(text), vocabulary)
	require.Error(t, err, "%.200s", text)
	return err.Error()
}

func TestRefusedSettings(t *testing.T) {
	const rule = "rules:\n- name: a\n  kinds: vpc\n"
	for text, want := range map[string]string{
		"protects: []":                         `f:3: unknown key "protects"; did you mean "protect"?`,
		"Min_Age: 1h":                          `did you mean "min_age"?`,
		"daemon.delete: true":                  `f:3: unknown key "daemon.delete"`,
		`"@": 1`:                               `f:3: unknown key "@"`,
		`"\e[2J": 1`:                           `unknown key "\x1b[2J"`,
		"delete: true":                         `f:3: key "delete" is misplaced: it belongs under daemon`,
		"protect: []\nprotect: []":             `f:4: key "protect" is repeated; it is first on line 3`,
		"---\nprotect: []":                     "f:3: a second YAML document",
		"min_age: 24":                          `f:3: min_age: duration "24" has no unit`,
		"min_age: [1h]":                        "f:3: min_age: must be a single value",
		"call_timeout: 0s":                     "f:3: call_timeout: duration",
		"max_deletes: -1":                      "f:3: max_deletes:",
		"state: ~":                             "f:3: state: YAML reads",
		"state: s3://":                         "f:3: state:",
		"state: $HOME/x":                       "f:3: state: cannot expand",
		"skip_services: appstrem":              `did you mean "appstream"?`,
		"exclude_regions: all":                 "f:3: exclude_regions:",
		"protect:":                             "f:3: protect: has no value",
		"protect:\n-":                          "f:4: protect: has no value",
		"protect:\n- {}":                       "f:4: protect: needs at least one condition",
		"protect:\n- vpc-1":                    "f:4: protect: must be a mapping",
		"protect:\n- id: a, b":                 `f:4: protect.id: "a, b" has a comma`,
		"protect:\n- name: |\n    a\n":         "f:4: protect.name: pattern",
		"protect:\n- name: !prod a":            "f:4: protect.name: YAML reads",
		"protect:\n- tags: {keep: *}":          "f:4: not valid YAML",
		"protect:\n- tags: {keep: “*”}":        "curly quote",
		"protect:\n- tags: {keep}":             `f:4: protect.tags."keep": has no value`,
		"protect:\n- tags: {a: b, 'a': c}":     `f:4: protect.tags: key "a" is repeated`,
		"protect:\n- name: a\u00a0b":           "f:4: protect.name: has a no-break",
		"protect:\n- name:\u00a0a":             "f:4: protect: has a no-break",
		"protect:\n- <<: a":                    "f:4: protect.<<: must be a mapping",
		rule:                                   `f:4: rules: "match" is required`,
		rule + "  match:":                      "f:6: rules.match: has no value",
		rule + "  match: {}":                   "f:6: rules.match: needs at least one condition",
		rule + "  match: {id: a, tags: {}}":    "f:6: rules.match.tags: names no tag",
		rule + "  match: {id: a, vpc: {}}":     "f:6: rules.match.vpc: needs at least one condition",
		rule + "  match: {id: a, name: []}":    "f:6: rules.match.name: is an empty list",
		rule + "  match: {id: ''}":             "f:6: rules.match.id: is empty",
		rule + "  match: {id: /(/}":            "f:6: rules.match.id: regular expression",
		rule + "  match: {tag: {a: b}}":        `f:6: rules.match: unknown key "tag"; did you mean "tags"?`,
		rule + "  match: {vpc: {vpc: {}}}":     `f:6: rules.match.vpc: key "vpc" is misplaced`,
		rule + "  accounts: []":                "f:6: rules.accounts: is an empty list",
		rule + "  protect: []":                 "it belongs at the top level",
		rule + "- name: a":                     `f:6: rules.name: "a" is repeated`,
		"rules: {kinds: vcp}":                  `f:3: rules.kinds: unknown kind "vcp"; did you mean "vpc"?`,
		"organization: {}":                     `f:3: organization: "units" is required`,
		"organization: {units: r-ab12}":        `f:3: organization: "role" is required`,
		"organization: {units: tests}":         "f:3: organization.units:",
		"daemon: {delete: maybe}":              "f:3: daemon.delete:",
		"daemon: {schedule: CRON_TZ=UTC}":      "f:3: daemon.schedule:",
		"daemon: {timezone: Mars}":             "f:3: daemon.timezone:",
		"daemon: {listen: 9464}":               "f:3: daemon.listen:",
		"daemon: {hosts: 'a:80'}":              "f:3: daemon.hosts:",
		"daemon: {sweep_above: 0.8}":           "f:3: daemon.sweep_above:",
		"daemon: {sweep_above: NaN%}":          "f:3: daemon.sweep_above:",
		"notify: {webhook: a, webhook_env: B}": "f:3: notify: give only one",
	} {
		assert.Contains(t, refusal(t, minimal+text), want)
	}
}

func TestRefusedAccounts(t *testing.T) {
	const arn = "'arn:aws:iam::444455556666:role/Sweeper'"
	for text, want := range map[string]string{
		"# nothing":                    "f: the file is empty",
		"[]":                           "f:1: must be a mapping",
		"regions: all":                 `"accounts" or "organization" is required`,
		"regions: [all, us-west-2]":    "must be alone",
		"regions: us-west-2a":          "is not a region",
		"accounts: {id: 111122223333}": `"regions" is required`,
		"accounts: {id: 12345670123}":  "12 digits",
		"accounts: {external_id: a}":   `no effect without "role"`,
		"accounts: [{id: 111122223333}, {id: '111122223333'}]": "is repeated",
		"accounts: {id: 111122223333, role: " + arn + "}":      "is a role of account 444455556666",
		"organization: {role: " + arn + "}":                    "give the role's name",
	} {
		assert.Contains(t, refusal(t, text), want)
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 25 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		"limit of 1 MiB":        minimal + strings.Repeat("#", maxFileSize),
		"limit of 32 levels":    strings.Repeat("[", 40) + strings.Repeat("]", 40),
		"alias contains itself": "protect: &a {<<: *a}",
		"limit of 200000 keys":  laughs,
		"limit of 4 MiB":        "a: [&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 64) + "]",
		"limit of 250000 terms": minimal + "protect: {name: '/(" + strings.Repeat("x", 900) + "){1000}/'}",
		"limit of 1024 bytes":   minimal + "protect: {name: " + strings.Repeat("x", maxPatternSize+1) + "}",
	} {
		assert.Contains(t, refusal(t, text), want)
	}
	many := refusal(t, minimal+"protect:\n"+strings.Repeat("- {}\n", 50))
	assert.Len(t, strings.Split(many, "\n"), maxProblems)
}

func TestNoErrorShowsTheWebhook(t *testing.T) {
	for _, text := range []string{
		"notify: URL", "notify: {URL}", "notify: {webhook:URL}", "notify: {webhook: [URL]}", "notify: {webhook: 'URL%zz'}",
		"notify: {webhook: “URL”}", "notify: {webhook: 'URL}", "notify: {webhook_env: URL}", "notify: {webhook_file: URL}", "wait: URL",
	} {
		assert.NotContains(t, refusal(t, minimal+strings.ReplaceAll(text, "URL", "https://example.com/SECRET")), "SECRET")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Sample("", ""))
	f.Add([]byte(everyKey))
	f.Add([]byte(minimal + "protect: [&a {vpc: {name: /a+/}}, {<<: [*a], id: b}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse("f", data, vocabulary)
		if err != nil {
			require.Regexp(t, `^(f(:\d+)?: [^\x00-\x1f]+(\n|$))+$`, err.Error())
			return
		}
		require.NotNil(t, c.Rules)
		require.True(t, len(c.Accounts) > 0 || c.Organization != nil)
	})
}
