package config

import (
	"cmp"
	_ "embed"
	"strings"
)

// The placeholders in the sample.
const (
	sampleAccount = "111122223333"
	sampleRegion  = "us-west-2"
)

//go:embed sample.yaml
var sample string

// Sample returns the starter config for an account and a region. An empty argument leaves its placeholder.
func Sample(account, region string) []byte {
	fill := strings.NewReplacer(sampleAccount, cmp.Or(account, sampleAccount), sampleRegion, cmp.Or(region, sampleRegion))
	return []byte(fill.Replace(sample))
}
