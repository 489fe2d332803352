package rules

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"sweeper/sweep/resource"
)

// TestMain fixes the seed. Passing -rapid.seed=0 makes it random again.
func TestMain(m *testing.M) {
	if err := cmp.Or(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func naivePattern(pattern, text string, ignoreCase bool) bool {
	expression := `(?s)^` + strings.NewReplacer(`\\`, `\\`, `\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(pattern)) + `$`
	if len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		expression = pattern[1 : len(pattern)-1]
	}
	return regexp.MustCompile(expression).MatchString(text) ||
		ignoreCase && regexp.MustCompile("(?i)"+expression).MatchString(text)
}

func naiveHolds(c Conditions, r *resource.Resource, vpcs []*resource.Resource, protecting bool) bool {
	anyOf := func(patterns []string, text string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return naivePattern(p, text, protecting) })
	}
	answers := func(patterns []string, texts ...string) bool {
		return patterns == nil || slices.ContainsFunc(texts, func(text string) bool { return text != "" && anyOf(patterns, text) })
	}
	names := []string{r.Name, r.Tags["Name"]}
	if protecting {
		names = append(names, r.Tags["name"])
	}
	holds := answers(c.Name, names...) && answers(c.Description, r.Description) && answers(c.ID, r.ID)
	for keyPattern, values := range c.Tags {
		tagged := false
		for key, value := range r.Tags {
			tagged = tagged || naivePattern(keyPattern, key, protecting) && anyOf(values, value)
		}
		holds = holds && tagged
	}
	if c.VPC == nil {
		return holds
	}
	matching := 0
	for _, vpc := range vpcs {
		if naiveHolds(*c.VPC, vpc, nil, protecting) {
			matching++
		}
	}
	return holds && matching > 0 && (protecting || matching == len(vpcs))
}

var (
	someKind     = rapid.SampledFrom([]resource.Kind{resource.Subnet, resource.Group})
	someAccount  = rapid.SampledFrom([]string{"1", "2"})
	someText     = rapid.StringMatching(`[aaAbé\n]{0,3}`)
	somePatterns = rapid.SliceOfN(rapid.StringMatching(`[aAbÉ*?]{1,2}\*?|/\^?[aAb]{1,2}[?*]?(\|b)?\$?/`), 1, 3)

	someResource = rapid.Custom(func(t *rapid.T) *resource.Resource {
		r := &resource.Resource{Name: someText.Draw(t, "name"), Description: someText.Draw(t, "description")}
		r.Kind, r.ID = someKind.Draw(t, "kind"), someText.Draw(t, "id")
		r.Tags = rapid.MapOf(rapid.SampledFrom([]string{"Name", "name", "a", "A", "ab"}), someText).Draw(t, "tags")
		return r
	})
)

func drawConditions(t *rapid.T, sorts int) Conditions {
	var c Conditions
	for _, sort := range rapid.SliceOfN(rapid.IntRange(0, sorts-1), 1, 2).Draw(t, "sorts") {
		switch sort {
		case 0:
			c.Name = somePatterns.Draw(t, "name")
		case 1:
			c.Description = somePatterns.Draw(t, "description")
		case 2:
			c.ID = somePatterns.Draw(t, "id")
		case 3:
			keys := rapid.SampledFrom([]string{"a", "A", "a*", "*", "/b/", "/^N/"})
			c.Tags = rapid.MapOfN(keys, somePatterns, 1, 2).Draw(t, "tags")
		default:
			c.VPC = new(drawConditions(t, sorts-1))
		}
	}
	return c
}

func TestSetAgreesWithANaiveMatcher(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []Rule
		var protect []Conditions
		for i := range rapid.IntRange(0, 16).Draw(t, "rules") {
			rule := Rule{Name: strconv.Itoa(i), Kinds: rapid.SliceOfN(someKind, 1, 2).Draw(t, "kinds"), Match: drawConditions(t, 5)}
			rule.MinAge = time.Duration(rapid.IntRange(0, 2).Draw(t, "age"))
			if rapid.Bool().Draw(t, "limited") {
				rule.Accounts = []string{someAccount.Draw(t, "account")}
			}
			all, protect = append(all, rule), append(protect, drawConditions(t, 5))
		}
		set, err := Compile(all, protect)
		require.NoError(t, err)
		set = set.ForAccount("1")
		slices.SortStableFunc(all, func(a, b Rule) int { return cmp.Compare(b.MinAge, a.MinAge) })

		vpcs := rapid.SliceOfN(someResource, 0, 2).Draw(t, "vpcs")
		for _, r := range rapid.SliceOfN(someResource, 1, 5).Draw(t, "resources") {
			var want Match
			for _, rule := range all {
				if !slices.Contains(rule.Accounts, "2") && slices.Contains(rule.Kinds, r.Kind) && naiveHolds(rule.Match, r, vpcs, false) {
					want = Match{append(want.Rules, rule.Name), max(want.MinAge, rule.MinAge)}
					require.Contains(t, set.Kinds(vpcs), r.Kind)
				}
			}
			require.Equal(t, want, set.Match(r, vpcs))

			first := slices.IndexFunc(protect, func(c Conditions) bool { return naiveHolds(c, r, vpcs, true) })
			why, protected := set.Protects(r, vpcs)
			require.Equal(t, first >= 0, protected)
			if protected {
				require.Equal(t, protect[first].String(), why)
			}
		}
	})
}
