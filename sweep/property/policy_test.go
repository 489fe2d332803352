package property

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/sim"
)

// policy is a config's rules and protect list, and the command line's targets.
type policy struct {
	Rules   []rule
	Protect []conditions
	Named   targets
}

type rule struct {
	Kinds  []sim.Kind
	Match  conditions
	MinAge time.Duration
}

// conditions hold patterns that are exact, or end in a star.
type conditions struct {
	Name        string            `json:"name,omitempty"`
	Description string            `json:"description,omitempty"`
	ID          string            `json:"id,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	VPC         *conditions       `json:"vpc,omitempty"`
}

// targets has the fields of the engine's named targets.
type targets struct {
	IDs        []string
	Stacks     []string
	Tags       []string
	WithOwners bool
}

func (t targets) given() bool { return len(t.IDs)+len(t.Stacks)+len(t.Tags) > 0 }

func (p policy) yaml() string {
	flow := func(value any) []byte { return lo.Must(json.Marshal(value)) }
	text := "rules:\n"
	for i, r := range p.Rules {
		text += fmt.Sprintf("  - {name: rule-%d, min_age: %s, match: %s, kinds: %s}\n", i, r.MinAge, flow(r.Match), flow(r.Kinds))
	}
	if len(p.Protect) > 0 {
		text += fmt.Sprintf("protect: %s\n", flow(p.Protect))
	}
	return text
}

type comparison func(pattern, text string) bool

func asWritten(pattern, text string) bool {
	prefix, open := strings.CutSuffix(pattern, "*")
	return text == pattern || open && strings.HasPrefix(text, prefix)
}

func ignoringCase(pattern, text string) bool {
	return asWritten(strings.ToLower(pattern), strings.ToLower(text))
}

// holdFor judges every condition but the one on the VPC.
func (c conditions) holdFor(r sim.Resource, fits comparison) bool {
	eni, _ := r.Spec.(sim.Interface)
	for _, field := range [][2]string{{c.Name, r.Name}, {c.Description, eni.Description}, {c.ID, r.ID}} {
		if field[0] != "" && !fits(field[0], field[1]) {
			return false
		}
	}
	return lo.EveryBy(lo.Entries(c.Tags), func(want lo.Entry[string, string]) bool {
		return len(lo.PickBy(r.Tags, func(key, value string) bool { return fits(want.Key, key) && fits(want.Value, value) })) > 0
	})
}
