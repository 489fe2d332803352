package page

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"sweeper/sweep"
)

const (
	regionsShown = 6
	// nearlyFull is the share of a quota from which its bar is amber.
	nearlyFull = 0.8
)

type regionQuotas struct {
	*sweep.Region
	Bars []quotaBar
}

// quotaBar has its widths as percentages of the limit.
type quotaBar struct {
	sweep.Usage
	Level                   string
	UsedWidth, StayingWidth int
}

// fullestRegions ranks regions by their fullest quota whose limit is known, and then by all of them together.
func fullestRegions(result *sweep.Result) top[regionQuotas] {
	type ranked struct {
		*sweep.Region
		fullest, sum float64
	}
	ranking := lo.FilterMap(result.Regions, func(region *sweep.Region, _ int) (ranked, bool) {
		r := ranked{Region: region}
		for _, usage := range region.Quotas {
			r.sum += usage.Share()
			if !usage.Assumed {
				r.fullest = max(r.fullest, usage.Share())
			}
		}
		return r, len(region.Quotas) > 0
	})
	slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.fullest, a.fullest), cmp.Compare(b.sum, a.sum)) })
	fullest := topOf(ranking, regionsShown)
	return top[regionQuotas]{More: fullest.More, Total: fullest.Total, Shown: lo.Map(fullest.Shown, func(r ranked, _ int) regionQuotas {
		return regionQuotas{r.Region, lo.Map(r.Quotas, newQuotaBar)}
	})}
}

func newQuotaBar(u sweep.Usage, _ int) quotaBar {
	return quotaBar{
		Usage: u, UsedWidth: percent(u.Used, u.Limit), StayingWidth: percent(u.Used-u.Freeable, u.Limit),
		Level: lo.If(u.Assumed, "assumed").ElseIf(u.Share() >= 1, "full").ElseIf(u.Share() >= nearlyFull, "high").Else("low"),
	}
}

// chart is the deletions per day.
type chart struct {
	Columns     []column
	First, Last Day
	Total, Peak int
	Incomplete  bool
}

// column has its height as a percentage of the peak.
type column struct {
	Day
	Height int
}

func newChart(activity Activity) chart {
	c := chart{First: lo.FirstOrEmpty(activity.Days), Last: lo.LastOrEmpty(activity.Days), Incomplete: activity.Incomplete}
	for _, d := range activity.Days {
		c.Total, c.Peak = c.Total+d.Deleted, max(c.Peak, d.Deleted)
	}
	c.Columns = lo.Map(activity.Days, func(d Day, _ int) column { return column{d, percent(d.Deleted, c.Peak)} })
	return c
}
