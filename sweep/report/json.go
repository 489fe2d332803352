package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

// Schema is the version of every JSON document. Fields may be added without changing it.
const Schema = 1

type jsonRow struct {
	resource.Target
	resource.Ref
	Name       string           `json:"name,omitempty"`
	VPC        string           `json:"vpc,omitempty"`
	Rule       string           `json:"rule"`
	Outcome    resource.Outcome `json:"outcome"`
	Reason     string           `json:"reason"`
	Blockers   []string         `json:"blockers"`
	EligibleAt time.Time        `json:"eligible_at,omitzero"`
	Command    string           `json:"command,omitempty"`
}

type jsonAddress struct {
	resource.Target
	sweep.Address
}

type jsonScanned struct {
	resource.Target
	Identity string `json:"identity"`
}

// jsonOutcome ends every document that comes from a pass.
type jsonOutcome struct {
	Errors    []sweep.Fault `json:"errors"`
	Warnings  []sweep.Fault `json:"warnings"`
	Unmatched []string      `json:"unmatched"`
	Scanned   []jsonScanned `json:"scanned"`
}

// JSON writes the report for scripts, one resource a line, without holding it all in memory.
func JSON(w io.Writer, result *sweep.Result) error {
	rest := struct {
		LeftAllocated []jsonAddress `json:"left_allocated"`
		jsonOutcome
	}{[]jsonAddress{}, outcomeOf(result)}
	for _, region := range result.Regions {
		for _, address := range region.LeftAllocated {
			rest.LeftAllocated = append(rest.LeftAllocated, jsonAddress{region.Target, address})
		}
	}
	out := &jsonStream{Writer: bufio.NewWriter(w)}
	out.open("resources")
	for region, row := range result.Rows() {
		out.element(jsonRow{
			Target: region.Target, Ref: row.Ref, Name: row.Name, VPC: row.VPC, Rule: row.Rule, Outcome: row.Outcome,
			Reason: row.Reason, Blockers: ids(row.Blockers), EligibleAt: row.Eligible, Command: remedyCommand(row.Remedy),
		})
	}
	return out.close(rest)
}

func outcomeOf(result *sweep.Result) jsonOutcome {
	return jsonOutcome{
		Errors: orEmpty(result.Errors), Warnings: orEmpty(result.Warnings), Unmatched: orEmpty(result.Unmatched),
		Scanned: lo.Map(result.Regions, func(region *sweep.Region, _ int) jsonScanned { return jsonScanned{region.Target, region.Identity} }),
	}
}

func remedyCommand(remedy *sweep.Remedy) string {
	if remedy == nil {
		return ""
	}
	return Command(remedy.Command)
}

func ids(refs []resource.Ref) []string {
	return lo.Map(refs, func(ref resource.Ref, _ int) string { return ref.ID })
}

// orEmpty makes a list that encodes as [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// jsonStream writes one object: the schema, one list of any length, and then the fields of a struct.
type jsonStream struct {
	*bufio.Writer
	separator string
	err       error
}

func (s *jsonStream) open(list string) {
	_, _ = fmt.Fprintf(s, "{\"schema\":%d,%q:[", Schema, list)
	s.separator = "\n"
}

func (s *jsonStream) encode(value any) string {
	data, err := json.Marshal(value)
	s.err = cmp.Or(s.err, err)
	return escapeHidden(string(data))
}

func (s *jsonStream) element(value any) {
	_, _ = s.WriteString(s.separator + s.encode(value))
	s.separator = ",\n"
}

// close reports any error, since a bufio.Writer remembers its first.
func (s *jsonStream) close(rest any) error {
	_, _ = s.WriteString("\n],\n" + strings.TrimPrefix(s.encode(rest), "{") + "\n")
	return cmp.Or(s.err, s.Flush())
}

// escapeHidden escapes what encoding/json leaves raw and a terminal would obey. The decoded text is the same.
func escapeHidden(encoded string) string {
	return replaceHidden(encoded, func(r rune) (escaped string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}
