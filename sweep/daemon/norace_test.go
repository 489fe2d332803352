//go:build !race

package daemon

const soakPasses = 1000
