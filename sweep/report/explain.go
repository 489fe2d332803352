package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/kinds"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// Explanation writes, for each named target, the tree of what stands in its way and what to do about it.
func Explanation(w io.Writer, result *sweep.Result, options Options) error {
	p := newPrinter(w, options)
	for _, region := range result.Regions {
		p.heading(region, true)
		for _, explained := range region.Explanations {
			p.println()
			tree := explained.Obstacle
			if !tree.Goes() && !p.Verbose {
				tree = towardCauses(tree)
			}
			p.obstacle(tree, "", "", 1)
			p.println()
			p.advice(region, explained)
		}
	}
	for _, note := range unmatched(result) {
		p.paragraph("", color.Reset, note)
	}
	p.faults(result)
	return p.out.Flush()
}

// towardCauses drops the branches that stay only because of what the others show.
func towardCauses(o plan.Obstacle) plan.Obstacle {
	o.Obstacles = lo.FilterMap(o.Obstacles, func(beneath plan.Obstacle, _ int) (plan.Obstacle, bool) {
		beneath = towardCauses(beneath)
		return beneath, beneath.Cause || beneath.Clears > 0 || len(beneath.Obstacles) > 0
	})
	return o
}

// standing is a word for what an obstacle means to the reader.
func standing(o plan.Obstacle) (string, color.Attribute) {
	switch {
	case o.Clears > 0:
		return "clears by itself", outcomeColors[resource.Draining]
	case o.Unsure:
		return "unknown", outcomeColors[resource.Blocked]
	case o.Outcome == resource.Planned:
		return "can be deleted", outcomeColors[resource.Deleted]
	case o.Cause && o.Outcome == resource.Blocked:
		return "root cause", outcomeColors[resource.Failed]
	}
	return string(o.Outcome), outcomeColors[o.Outcome]
}

// obstacle draws o after branch, and what is beneath it after trunk. It stands for n alike.
func (p *printer) obstacle(o plan.Obstacle, branch, trunk string, n int) {
	r := o.Resource
	word, attribute := standing(o)
	title := strings.TrimSpace(Noun(r.Kind) + " " + r.ID + "  " + r.DisplayName())
	if n > 1 {
		title = fmt.Sprintf("%s: %s and %d more", Plural(r.Kind, n), r.ID, n-1)
	}
	p.println(branch, p.paint(color.Bold, title), "  ", p.paint(attribute, "["+word+"]"))
	indent := trunk + lo.Ternary(len(o.Obstacles) > 0, "│ ", "  ")
	if r.Kind == resource.Interface && r.Description != "" && n == 1 && !strings.Contains(o.Reason, strconv.Quote(r.Description)) {
		p.paragraph(indent, color.Faint, strconv.Quote(r.Description))
	}
	// Between the top and the root causes, a reason would only repeat the lines beneath it.
	if branch == "" || len(o.Obstacles) == 0 || o.Cause {
		p.paragraph(indent, color.Reset, o.Reason)
	}
	if r.Trouble != "" && strings.HasSuffix(r.Status, "FAILED") {
		p.paragraph(indent, color.Faint, r.Status+": "+r.Trouble)
	}
	groups := p.alike(o.Obstacles)
	for i, group := range groups {
		last := i == len(groups)-1
		p.obstacle(group[0], trunk+lo.Ternary(last, "└─ ", "├─ "), trunk+lo.Ternary(last, "   ", "│  "), len(group))
	}
}

// alike groups leaves of one kind that have the same reason.
func (p *printer) alike(obstacles []plan.Obstacle) [][]plan.Obstacle {
	return lo.PartitionBy(obstacles, func(o plan.Obstacle) string {
		if p.Verbose || len(o.Obstacles) > 0 || o.Cause && o.Resource.Kind != resource.Interface {
			return o.Resource.String() + o.Resource.Serial
		}
		return string(o.Resource.Kind) + o.Reason
	})
}

func (p *printer) advice(region *sweep.Region, explained sweep.Explanation) {
	all := flatten(explained.Obstacle)
	if longest := lo.MaxBy(all, func(a, b plan.Obstacle) bool { return a.Clears > b.Clears }); longest.Clears > 0 {
		p.paragraph("", color.Reset, "What clears by itself should do so within "+plan.Span(longest.Clears)+". A sweep waits for it.")
	}
	if explained.Remedy != nil {
		p.remedy("", explained.Remedy)
		return
	}
	commands := lo.Compact(lo.Map(all, func(o plan.Obstacle, _ int) string { return nextStep(region, o) }))
	p.paragraph("", color.Reset, "Sweeper will not delete it as things stand."+lo.Ternary(len(commands) > 0, " To follow up the root causes:", ""))
	for _, command := range lo.Slice(commands, 0, lo.Ternary(p.Verbose, len(commands), linesPerKind)) {
		p.println("  ", p.paint(color.Bold, command))
	}
}

func flatten(o plan.Obstacle) []plan.Obstacle {
	all := []plan.Obstacle{o}
	for _, beneath := range o.Obstacles {
		all = append(all, flatten(beneath)...)
	}
	return all
}

// nextStep is the AWS CLI command for a root cause, if its kind has one.
func nextStep(region *sweep.Region, o plan.Obstacle) string {
	clears := kinds.Catalog()[o.Resource.Kind].Clears
	if !o.Cause || o.Outcome != resource.Blocked || clears == nil {
		return ""
	}
	// Joined to its flag, a name that starts with a dash is not taken for another.
	flag := len(clears) - 1
	return Command(slices.Concat([]string{"aws"}, clears[:flag], []string{clears[flag] + "=" + o.Resource.ID, "--region", region.Region}))
}

type jsonObstacle struct {
	resource.Ref
	Name        string           `json:"name,omitempty"`
	Description string           `json:"description,omitempty"`
	Outcome     resource.Outcome `json:"outcome"`
	Reason      string           `json:"reason"`
	RootCause   bool             `json:"root_cause"`
	ClearsIn    int              `json:"clears_within_seconds,omitempty"`
	Command     string           `json:"command,omitempty"`
	Obstacles   []jsonObstacle   `json:"obstacles"`
}

// ExplanationJSON is Explanation for scripts.
func ExplanationJSON(w io.Writer, result *sweep.Result) error {
	type explanation struct {
		resource.Target
		jsonObstacle
	}
	out := &jsonStream{Writer: bufio.NewWriter(w)}
	out.open("explanations")
	for _, region := range result.Regions {
		for _, explained := range region.Explanations {
			top := obstacleJSON(region, explained.Obstacle)
			if explained.Remedy != nil {
				top.Command = Command(explained.Remedy.Command)
			}
			out.element(explanation{region.Target, top})
		}
	}
	return out.close(outcomeOf(result))
}

func obstacleJSON(region *sweep.Region, o plan.Obstacle) jsonObstacle {
	return jsonObstacle{
		Ref: o.Resource.Ref, Name: o.Resource.DisplayName(), Description: o.Resource.Description, Outcome: o.Outcome, Reason: o.Reason,
		RootCause: o.Cause, ClearsIn: int(o.Clears.Seconds()), Command: nextStep(region, o),
		Obstacles: lo.Map(o.Obstacles, func(beneath plan.Obstacle, _ int) jsonObstacle { return obstacleJSON(region, beneath) }),
	}
}
