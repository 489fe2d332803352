package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sweeper/rules"
)

const (
	maxPatternSize     = 1024
	maxExpressionTerms = 250_000
)

func (b *builder) ruleSet(doc *document, minAge time.Duration) *rules.Set {
	sweep := make([]rules.Rule, len(doc.Rules))
	names := firstLines{}
	for i := range doc.Rules {
		sweep[i] = b.rule(&doc.Rules[i], minAge, names)
	}
	protect := make([]rules.Conditions, len(doc.Protect))
	for i := range doc.Protect {
		protect[i] = b.conditions(&doc.Protect[i])
	}
	if len(b.found) > 0 {
		// Compile would only repeat a problem, without its line.
		return nil
	}
	compiled, err := rules.Compile(sweep, protect)
	b.add(place{}, err)
	return compiled
}

func (b *builder) rule(entry *ruleEntry, minAge time.Duration, names firstLines) rules.Rule {
	if b.require(entry.At, "name", entry.Name.given()) {
		b.add(entry.Name.At, names.claim(entry.Name))
	}
	b.require(entry.At, "kinds", entry.Kinds != nil)
	rule := rules.Rule{
		Name:     entry.Name.Text,
		Kinds:    words(b, "kind", entry.Kinds, b.vocabulary.Kinds),
		Accounts: b.texts(entry.Accounts, CheckAccountID),
		MinAge:   minAge,
	}
	if b.require(entry.At, "match", entry.Match.Own.At.given()) {
		rule.Match = b.conditions(&entry.Match)
	}
	set(b, &rule.MinAge, entry.MinAge, ParseDuration)
	return rule
}

func (b *builder) conditions(entry *conditionsEntry) rules.Conditions {
	conditions := b.ownConditions(&entry.Own)
	if entry.VPC == nil {
		b.requireCondition(&entry.Own)
		return conditions
	}
	b.requireCondition(entry.VPC)
	conditions.VPC = new(b.ownConditions(entry.VPC))
	return conditions
}

func (b *builder) requireCondition(entry *ownConditionsEntry) {
	if entry.Name == nil && entry.Description == nil && entry.ID == nil && entry.Tags == nil {
		b.addf(entry.At, "needs at least one condition to match, such as name, description, id or tags")
	}
}

func (b *builder) ownConditions(entry *ownConditionsEntry) rules.Conditions {
	conditions := rules.Conditions{
		Name:        b.texts(entry.Name, b.checkPattern),
		Description: b.texts(entry.Description, b.checkPattern),
		ID:          b.texts(entry.ID, b.checkPattern),
	}
	for _, value := range slices.Concat(entry.Name, entry.ID) {
		if value.Unquoted && strings.Contains(value.Text, ",") && !strings.HasPrefix(value.Text, "/") {
			b.addf(value.At, "%q has a comma; put it in [ ] for a list, or in quotes for one pattern", value.Text)
		}
	}
	if entry.Tags != nil {
		conditions.Tags = map[string][]string{}
	}
	for _, tag := range entry.Tags {
		b.add(tag.Key.At, b.checkPattern(tag.Key.Text))
		conditions.Tags[tag.Key.Text] = b.texts(tag.Values, b.checkPattern)
	}
	return conditions
}

func (b *builder) checkPattern(text string) error {
	switch {
	case b.expressionTerms > maxExpressionTerms:
		return nil // The file is refused already.
	case len(text) > maxPatternSize:
		return fmt.Errorf("a pattern is longer than the limit of %d bytes", maxPatternSize)
	case strings.TrimSpace(text) != text:
		// The line end of a block scalar, or a pasted space, would silently void a protection.
		return fmt.Errorf("pattern %q starts or ends with white space; remove it, or write ? in its place", text)
	}
	if b.expressionTerms += rules.ExpressionSize(text); b.expressionTerms > maxExpressionTerms {
		return fmt.Errorf("with repeats expanded, the regular expressions are over the limit of %d terms", maxExpressionTerms)
	}
	return rules.CheckPattern(text)
}
