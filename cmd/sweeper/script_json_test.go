package main

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/samber/lo"
)

// hasJSON checks that standard output is one JSON document, with an object at a path that meets every condition.
func hasJSON(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, args, 1)
	count, counted := strings.CutPrefix(args[0], "-count=")
	if counted {
		args = args[1:]
	}
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	objects := []any{document}
	if args[0] != "." {
		for name := range strings.SplitSeq(args[0], ".") {
			objects = lo.FlatMap(objects, func(object any, _ int) []any { return descend(ts, object, name) })
		}
	}
	found := lo.CountBy(objects, func(object any) bool {
		return lo.EveryBy(args[1:], func(condition string) bool { return meets(ts, object, condition) })
	})
	if counted && found != number(ts, count) || !counted && (found > 0) == negated {
		ts.Fatalf("%d of %d objects match", found, len(objects))
	}
}

// descend fails on a missing field, so that a misspelt path cannot pass for an empty list.
func descend(ts *testscript.TestScript, object any, name string) []any {
	fields, _ := object.(map[string]any)
	switch value := fields[name].(type) {
	case []any:
		return value
	case nil:
		ts.Fatalf("%q is missing or null", name)
	}
	return []any{fields[name]}
}

// meets takes FIELD=TEXT or FIELD~PATTERN. A value that is no string is compared as compact JSON.
func meets(ts *testscript.TestScript, object any, condition string) bool {
	at := strings.IndexAny(condition, "=~")
	if at < 0 {
		ts.Fatalf("%q is no condition", condition)
	}
	fields, _ := object.(map[string]any)
	value, present := fields[condition[:at]]
	text, isString := value.(string)
	if !isString {
		text = string(lo.Must(json.Marshal(value)))
	}
	if condition[at] == '=' {
		return present && text == unescape(ts, condition[at+1:])
	}
	matched, err := regexp.MatchString(condition[at+1:], text)
	ts.Check(err)
	return present && matched
}
