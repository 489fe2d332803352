// Package rules decides which resources a config's rules match, and which it protects.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"sweeper/sweep/resource"
)

// Rule marks resources as fit to be swept.
type Rule struct {
	Name  string
	Kinds []resource.Kind
	// Accounts limits the rule to these account IDs. Nil means all.
	Accounts []string
	Match    Conditions
	// MinAge is the rule's own or, failing that, the config's.
	MinAge time.Duration
}

// Match says which rules match a resource.
type Match struct {
	// Rules has the longest min_age first, and ties in file order. It is empty when none matches.
	Rules []string
	// MinAge is that of the first rule.
	MinAge time.Duration
}

// Set is compiled rules and protections. It is immutable, and safe for concurrent use.
type Set struct {
	rules        []compiledRule
	rulesByKind  map[resource.Kind]*index
	protections  []protection
	protectIndex *index

	// ForAccount and WithMinAge set these on a copy that shares the rest.
	account *string
	minAge  *time.Duration
}

type compiledRule struct {
	*matcher
	name     string
	kinds    []resource.Kind
	accounts []string
	minAge   time.Duration
}

type protection struct {
	*matcher
	summary string
}

// Compile checks and indexes rules and protect entries. Either list may be empty.
func Compile(rules []Rule, protect []Conditions) (*Set, error) {
	s := &Set{rulesByKind: map[resource.Kind]*index{}, protectIndex: newIndex(anyCase)}
	for position, rule := range rules {
		compiled, err := compileRule(rule)
		if err != nil {
			return nil, fmt.Errorf("rule %q: %w", rule.Name, err)
		}
		s.rules = append(s.rules, compiled)
		for _, kind := range compiled.kinds {
			if s.rulesByKind[kind] == nil {
				s.rulesByKind[kind] = newIndex(asWritten)
			}
			s.rulesByKind[kind].add(position, compiled.matcher)
		}
	}
	for position, conditions := range protect {
		m, err := compileConditions(conditions, anyCase)
		if err != nil {
			return nil, fmt.Errorf("protect entry %d: %w", position+1, err)
		}
		s.protections = append(s.protections, protection{m, conditions.String()})
		s.protectIndex.add(position, m)
	}
	return s, nil
}

func compileRule(rule Rule) (compiledRule, error) {
	switch {
	case len(rule.Kinds) == 0:
		return compiledRule{}, errors.New("it lists no kinds")
	case rule.Accounts != nil && len(rule.Accounts) == 0:
		return compiledRule{}, errors.New("its list of accounts is empty")
	}
	m, err := compileConditions(rule.Match, asWritten)
	if err != nil {
		return compiledRule{}, err
	}
	return compiledRule{m, rule.Name, slices.Clone(rule.Kinds), slices.Clone(rule.Accounts), rule.MinAge}, nil
}

// ForAccount returns the set without the rules that are limited to other accounts.
func (s *Set) ForAccount(id string) *Set {
	narrowed := *s
	narrowed.account = &id
	return &narrowed
}

// WithMinAge returns the set with minAge in place of every rule's own.
func (s *Set) WithMinAge(minAge time.Duration) *Set {
	overridden := *s
	overridden.minAge = &minAge
	return &overridden
}

// Names lists the rules in file order.
func (s *Set) Names() []string {
	var names []string
	for rule := range s.rulesInForce() {
		names = append(names, rule.name)
	}
	return names
}

// HasProtect reports whether there is a protect entry.
func (s *Set) HasProtect() bool { return len(s.protections) > 0 }

// AllKinds lists the kinds that the rules name, sorted.
func (s *Set) AllKinds() []resource.Kind {
	kinds := map[resource.Kind]bool{}
	for rule := range s.rulesInForce() {
		for _, kind := range rule.kinds {
			kinds[kind] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}

// Kinds lists, sorted, the kinds worth listing in a region with these VPCs. A rule with a vpc
// condition asks for VPCs, and for its own kinds only once that condition holds for one of them.
func (s *Set) Kinds(vpcs []*resource.Resource) []resource.Kind {
	kinds := map[resource.Kind]bool{}
	isNew := func(kind resource.Kind) bool { return !kinds[kind] }
	for rule := range s.rulesInForce() {
		if rule.vpc != nil {
			kinds[resource.VPC] = true
		}
		if slices.ContainsFunc(rule.kinds, isNew) && rule.holdsInAnyVPC(vpcs) {
			for _, kind := range rule.kinds {
				kinds[kind] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(kinds))
}

// Match finds the rules that match r, which is in vpcs.
// A vpc condition needs at least one VPC, and must hold for all of them.
func (s *Set) Match(r *resource.Resource, vpcs []*resource.Resource) Match {
	ofKind := s.rulesByKind[r.Kind]
	if ofKind == nil {
		return Match{}
	}
	positions := slices.DeleteFunc(ofKind.candidates(r, vpcs), func(position int) bool {
		rule := &s.rules[position]
		return !s.inForce(rule) || !rule.holds(r) || !rule.holdsInAllVPCs(vpcs)
	})
	if len(positions) == 0 {
		return Match{}
	}
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(s.minAgeAt(b), s.minAgeAt(a)) })
	match := Match{Rules: make([]string, len(positions)), MinAge: s.minAgeAt(positions[0])}
	for i, position := range positions {
		match.Rules[i] = s.rules[position].name
	}
	return match
}

// Protects finds the first protect entry that matches r, which is in vpcs, and gives it in short.
// It ignores letter case, and a vpc condition need hold for only one of the VPCs.
func (s *Set) Protects(r *resource.Resource, vpcs []*resource.Resource) (why string, ok bool) {
	for _, position := range s.protectIndex.candidates(r, vpcs) {
		if entry := s.protections[position]; entry.holds(r) && entry.holdsInAnyVPC(vpcs) {
			return entry.summary, true
		}
	}
	return "", false
}

func (s *Set) rulesInForce() iter.Seq[*compiledRule] {
	return func(yield func(*compiledRule) bool) {
		for i := range s.rules {
			if rule := &s.rules[i]; s.inForce(rule) && !yield(rule) {
				return
			}
		}
	}
}

func (s *Set) inForce(rule *compiledRule) bool {
	return s.account == nil || rule.accounts == nil || slices.Contains(rule.accounts, *s.account)
}

func (s *Set) minAgeAt(position int) time.Duration {
	if s.minAge != nil {
		return *s.minAge
	}
	return s.rules[position].minAge
}
