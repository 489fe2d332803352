package daemon

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/resource"
)

// metrics has the counters. Gauges are read off the board at each scrape, so that none outlives its region.
type metrics struct {
	registry                        *prometheus.Registry
	runs, deleted, calls, throttles *prometheus.CounterVec
}

func newMetrics(b *board) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(newRegionGauges(b), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, value func(facts) float64) {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return value(b.read()) })
	}
	gauge("sweeper_last_success_timestamp_seconds", "When the last scheduled run without a failure ended, or 0.",
		func(f facts) float64 { return timestamp(f.lastSuccess) })
	gauge("sweeper_last_run_timestamp_seconds", "When the last scheduled run ended, or 0.",
		func(f facts) float64 { return timestamp(f.status.Last.Finished) })
	gauge("sweeper_next_run_timestamp_seconds", "When the next scheduled run is due.",
		func(f facts) float64 { return timestamp(f.status.Next) })
	gauge("sweeper_config_last_reload_successful", "1 unless the last reload was refused.",
		func(f facts) float64 { return lo.Ternary(f.status.ReloadError == "", 1.0, 0) })
	gauge("sweeper_delete_enabled", "1 if the daemon deletes, 0 if it only reports.",
		func(f facts) float64 { return lo.Ternary(f.settings.Delete, 1.0, 0) })

	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		registry:  registry,
		runs:      counter("sweeper_runs_total", "Passes that came to their end.", "mode", "result"),
		deleted:   counter("sweeper_deleted_total", "Resources deleted.", "account", "region", "kind"),
		calls:     counter("sweeper_aws_calls_total", "Attempts at AWS calls, retries included.", "action"),
		throttles: counter("sweeper_aws_throttles_total", "Attempts that AWS throttled.", "action"),
	}
	for _, each := range []mode{modeSweep, modePlan, modeObserve, modeQuota} {
		m.runsOf(each, false)
		m.runsOf(each, true)
	}
	return m
}

func timestamp(t time.Time) float64 { return lo.Ternary(t.IsZero(), 0, float64(t.Unix())) }

func (m *metrics) runsOf(of mode, failed bool) prometheus.Counter {
	return m.runs.WithLabelValues(string(of), lo.Ternary(failed, "failure", "success"))
}

func (m *metrics) countRun(of mode, failed bool) { m.runsOf(of, failed).Inc() }

func (m *metrics) countCall(call cloud.Call) {
	m.calls.WithLabelValues(call.Action).Inc()
	m.throttles.WithLabelValues(call.Action).Add(lo.Ternary(call.Throttled, 1.0, 0))
}

func (m *metrics) countDeleted(target resource.Target, kind resource.Kind, n float64) {
	m.deleted.WithLabelValues(target.Account, target.Region, string(kind)).Add(n)
}

func (m *metrics) forgetRegion(target resource.Target) {
	m.deleted.DeletePartialMatch(prometheus.Labels{"account": target.Account, "region": target.Region})
}

// regionGauges is a prometheus.Collector.
type regionGauges struct {
	board                                                   *board
	resources, quotaUsed, quotaLimit, oldestBlocked, errors *prometheus.Desc
}

func newRegionGauges(b *board) *regionGauges {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"account", "region"}, labels...), nil)
	}
	return &regionGauges{
		board:         b,
		resources:     describe("sweeper_resources", "Matched resources and their parts, as the latest pass left them.", "kind", "outcome"),
		quotaUsed:     describe("sweeper_quota_used", "Resources that count against a quota; for a quota per zone, in the fullest zone.", "kind"),
		quotaLimit:    describe("sweeper_quota_limit", "A quota's limit, where it could be read.", "kind"),
		oldestBlocked: describe("sweeper_oldest_blocked_age_seconds", "How long the longest blocked resource has been blocked, or 0."),
		errors:        describe("sweeper_errors", "Errors in the latest pass. A label is empty for an error wider than it."),
	}
}

func (g *regionGauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{g.resources, g.quotaUsed, g.quotaLimit, g.oldestBlocked, g.errors} {
		out <- desc
	}
}

func (g *regionGauges) Collect(out chan<- prometheus.Metric) {
	emit := func(desc *prometheus.Desc, value int, target resource.Target, labels ...string) {
		metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{target.Account, target.Region}, labels...)...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	result := g.board.result()
	errors := lo.CountValuesBy(result.Errors, func(f sweep.Fault) resource.Target { return f.Target })
	for _, region := range result.Regions {
		counts, oldest := census(region)
		for class, n := range counts {
			emit(g.resources, n, region.Target, string(class.kind), string(class.outcome))
		}
		emit(g.oldestBlocked, int(oldest.Seconds()), region.Target)
		for _, usage := range region.Quotas {
			emit(g.quotaUsed, usage.Used, region.Target, string(usage.Kind))
			// A sample cannot be marked as a guess, and an alert on one would be false wherever the quota was raised.
			if !usage.Assumed {
				emit(g.quotaLimit, usage.Limit, region.Target, string(usage.Kind))
			}
		}
		if errors[region.Target] == 0 {
			errors[region.Target] = 0
		}
	}
	for target, n := range errors {
		emit(g.errors, n, target)
	}
}

type class struct {
	kind    resource.Kind
	outcome resource.Outcome
}

func census(region *sweep.Region) (counts map[class]int, oldestBlock time.Duration) {
	counts = map[class]int{}
	for i := range region.Rows {
		row := &region.Rows[i]
		if !row.BuiltIn {
			counts[class{row.Kind, row.Outcome}]++
		}
		if row.Outcome == resource.Blocked && !row.BlockedSince.IsZero() {
			oldestBlock = max(oldestBlock, time.Since(row.BlockedSince))
		}
	}
	return counts, oldestBlock
}
