// Package property holds only tests. They sweep random simulated accounts with
// the real engine, and judge the result by an oracle written from the safety
// rules, which shares no code with the planner.
//
// By default a fixed set of seeds runs. SWEEPER_SOAK=1 tries new seeds for about
// four minutes, and SWEEPER_SEED=N replays the one that a failure names.
package property
