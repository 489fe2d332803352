package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// builder turns a document into a Config, and reports each value that makes no sense.
type builder struct {
	*problems
	vocabulary Vocabulary
	// folder is where relative paths start.
	folder string
	// expressionTerms is the size of the regular expressions read so far.
	expressionTerms int
}

func (b *builder) config(doc *document) *Config {
	c := Default()
	c.Regions = b.regions(doc.Regions)
	c.ExcludeRegions = b.texts(doc.ExcludeRegions, CheckRegion)
	c.Accounts = b.accounts(doc.Accounts, c.Regions)
	c.Organization = b.organization(&doc.Organization, c.Regions)
	if len(c.Accounts) == 0 && c.Organization == nil {
		b.addf(doc.At, `"accounts" or "organization" is required: Sweeper touches only the accounts that you name`)
	}
	set(b, &c.MinAge, doc.MinAge, ParseDuration)
	set(b, &c.Wait, doc.Wait, ParseDuration)
	set(b, &c.CallTimeout, doc.CallTimeout, parsePositiveDuration)
	set(b, &c.HistoryRetention, doc.HistoryRetention, parsePositiveDuration)
	set(b, &c.MaxDeletes, doc.MaxDeletes, parseCount)
	set(b, &c.State, doc.State, b.parseState)
	c.SkipServices = words(b, "service", doc.SkipServices, b.vocabulary.Services)
	c.Rules = b.ruleSet(doc, c.MinAge)
	c.Daemon = b.daemon(&doc.Daemon, c.Daemon)
	c.Notify = b.notify(&doc.Notify)
	return c
}

// set replaces the default in target if the file gives a value.
func set[T any](b *builder, target *T, value scalar, parse func(string) (T, error)) {
	if !value.given() {
		return
	}
	parsed, err := parse(value.Text)
	if err != nil {
		b.add(value.At, err)
		return
	}
	*target = parsed
}

// texts checks a list and drops its repeats. It returns nil for an empty one.
func (b *builder) texts(values []scalar, check func(string) error) []string {
	var texts []string
	seen := map[string]bool{}
	for _, value := range values {
		if !seen[value.Text] {
			seen[value.Text] = true
			b.add(value.At, check(value.Text))
			texts = append(texts, value.Text)
		}
	}
	return texts
}

// words is texts for a list that is drawn from a vocabulary.
func words[Word ~string](b *builder, sort string, values []scalar, vocabulary []Word) []Word {
	var known []Word
	for _, value := range values {
		switch word := Word(value.Text); {
		case slices.Contains(known, word), b.full():
		case slices.Contains(vocabulary, word):
			known = append(known, word)
		default:
			valid := make([]string, len(vocabulary))
			for i, each := range vocabulary {
				valid[i] = string(each)
			}
			b.addf(value.At, "%s", unknownWord(sort, value.Text, valid))
		}
	}
	return known
}

// require reports a key that the mapping at place lacks.
func (b *builder) require(at place, key string, given bool) bool {
	if !given {
		b.addf(at, "%q is required", key)
	}
	return given
}

// firstLines finds values that must be unique and are not.
type firstLines map[string]int

func (f firstLines) claim(value scalar) error {
	if line, taken := f[value.Text]; taken {
		return fmt.Errorf("%q is repeated; it is first on line %d", value.Text, line)
	}
	f[value.Text] = value.At.Line
	return nil
}

var s3Location = regexp.MustCompile(`^s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/.*)?$`)

func (b *builder) parseState(text string) (string, error) {
	switch {
	case s3Location.MatchString(text):
		return text, nil
	case strings.Contains(text, "://"), strings.HasPrefix(strings.ToLower(text), "s3:"):
		return "", fmt.Errorf("%q is neither a folder nor s3://bucket/prefix", text)
	default:
		return b.parsePath(text)
	}
}

// parsePath makes a path absolute, so that it does not depend on where Sweeper is started.
func (b *builder) parsePath(text string) (string, error) {
	switch {
	case text == "~", strings.HasPrefix(text, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot expand %q: %w", text, err)
		}
		return filepath.Join(home, text[1:]), nil
	case strings.HasPrefix(text, "~"), strings.HasPrefix(text, "$"):
		return "", fmt.Errorf("cannot expand %q: only a leading ~/ is expanded", text)
	case filepath.IsAbs(text):
		return filepath.Clean(text), nil
	default:
		return filepath.Abs(filepath.Join(b.folder, text))
	}
}
