//go:build race

package daemon

// soakPasses is cut under the race detector, which makes a pass many times slower.
const soakPasses = 100
