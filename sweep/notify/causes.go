package notify

import (
	"cmp"
	"fmt"
	"regexp"
	"time"

	"github.com/samber/lo"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

const (
	// longBlock is how long a resource may be blocked before it needs a person.
	longBlock = 24 * time.Hour
	// staysFull is how long a quota that no sweep has tried to free may be full.
	staysFull = 30 * time.Minute
)

// topic is a sort of cause. Its values are stored.
type topic string

const (
	runError     topic = "error"
	failedDelete topic = "failed"
	blocked      topic = "blocked"
	fullQuota    topic = "quota"
)

// cause identifies something worth telling, from one pass to the next.
type cause struct {
	Topic topic `json:"topic"`
	resource.Target
	Subject string `json:"subject"`
}

// finding is a cause as one pass saw it.
type finding struct {
	cause
	// detail says what is wrong, but not where.
	detail string
	// patience is how long the cause must have been known before it is told.
	patience time.Duration
}

// survey is what one pass says about causes: which hold, and where it could have seen others.
type survey struct {
	result   *sweep.Result
	findings []finding
	// reached has each region that was scanned, its account, and the zero Target.
	reached map[resource.Target]bool
	faulty  map[resource.Target]bool
	// unsettled causes are not worth telling now, but have not cleared.
	unsettled map[cause]bool
	// roomy has the quotas that were measured and are not full.
	roomy map[cause]bool
}

// figures vary between reports of one fault: counts, ports, request IDs.
var figures = regexp.MustCompile(`[[:xdigit:]-]*\d[[:xdigit:]-]*`)

func examine(cfg *config.Config, result *sweep.Result) *survey {
	s := &survey{
		result: result, reached: map[resource.Target]bool{}, faulty: map[resource.Target]bool{},
		unsettled: map[cause]bool{}, roomy: map[cause]bool{},
	}
	// A pass that was stopped saw too little to raise or clear anything.
	if result.Interrupted {
		return s
	}
	for _, fault := range result.Errors {
		s.faulty[fault.Target] = true
		if result.Deleting {
			s.findings = append(s.findings, finding{cause: cause{runError, fault.Target, figures.ReplaceAllString(fault.Message, "#")}, detail: fault.Message})
		}
	}
	for _, region := range result.Regions {
		s.reached[region.Target], s.reached[resource.Target{Account: region.Account}], s.reached[resource.Target{}] = true, true, true
		s.examineRows(region)
		s.examineQuotas(region, cmp.Or(cfg.Daemon.SweepAbove, 1))
	}
	return s
}

func (s *survey) examineRows(region *sweep.Region) {
	isLong := func(row *sweep.Row) bool {
		return row.Outcome == resource.Blocked && !row.BlockedSince.IsZero() && s.result.Finished.Sub(row.BlockedSince) > longBlock
	}
	stuckVPCs := map[string]bool{}
	for i := range region.Rows {
		if row := &region.Rows[i]; row.Kind == resource.VPC && isLong(row) {
			stuckVPCs[row.ID] = true
		}
	}
	for i := range region.Rows {
		row := &region.Rows[i]
		found := func(t topic) finding {
			name := lo.Ternary(row.Name == "" || row.Name == row.ID, "", " ("+row.Name+")")
			return finding{cause: cause{t, region.Target, row.String()}, detail: report.Noun(row.Kind) + " " + row.ID + name + ": " + row.Reason}
		}
		switch {
		case row.Outcome == resource.Failed && s.result.Deleting:
			s.findings = append(s.findings, found(failedDelete))
		// A blocked VPC speaks for its parts.
		case isLong(row) && (row.Kind == resource.VPC || !stuckVPCs[row.VPC]):
			s.findings = append(s.findings, found(blocked))
		case row.Outcome == resource.Blocked:
			s.unsettled[cause{blocked, region.Target, row.String()}] = true
		}
	}
}

func (s *survey) examineQuotas(region *sweep.Region, full float64) {
	for _, usage := range region.Quotas {
		quota := cause{fullQuota, region.Target, string(usage.Kind)}
		switch {
		case usage.Assumed:
			// The real limit may be far higher, so this says nothing either way.
		case usage.Share() < full:
			s.roomy[quota] = true
		default:
			detail := fmt.Sprintf("%d of %s", usage.Used, report.Plural(usage.Kind, usage.Limit)) +
				lo.Ternary(usage.Zone == "", "", " in "+usage.Zone) +
				lo.Ternary(usage.Freeable == 0, "", fmt.Sprintf("; a sweep would free %d", usage.Freeable))
			s.findings = append(s.findings, finding{cause: quota, detail: detail, patience: lo.Ternary(s.result.Deleting, 0, staysFull)})
		}
	}
}

// clears reports whether the pass would have found c if it still held.
func (s *survey) clears(c cause) bool {
	if c.Topic == fullQuota {
		return s.roomy[c]
	}
	if !s.reached[c.Target] || !s.result.Named.IsEmpty() {
		return false
	}
	switch c.Topic {
	case runError:
		return s.result.Deleting
	case failedDelete:
		return s.result.Deleting && !s.faulty[c.Target]
	default:
		return !s.faulty[c.Target] && !s.unsettled[c]
	}
}
