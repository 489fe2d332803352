package sim

import (
	"cmp"
	"strings"

	"golang.org/x/time/rate"
)

type bucketKey struct {
	place
	name string
}

type limit struct{ burst, perSecond float64 }

var (
	readLimit  = limit{100, 20}
	writeLimit = limit{50, 5}

	specialLimits = map[string]limit{
		"ec2:DeleteNetworkInterface":              {100, 5},
		"ec2:TerminateInstances":                  {100, 5},
		"ec2:DeleteNatGateway":                    {10, 1},
		"ec2:DeleteVpcEndpoints":                  {4, 0.3},
		"ec2:DescribeSecurityGroupReferences":     {20, 5},
		"lambda:GetFunction":                      {100, 100},
		"lambda:*":                                {15, 15},
		"organizations:ListAccounts":              {12, 8},
		"servicequotas:GetServiceQuota":           {5, 5},
		"servicequotas:GetAWSDefaultServiceQuota": {5, 5},
		"sts:*": {600, 600},
	}
)

// bucketFor names the bucket that a call draws on. Some serve a whole service.
func bucketFor(call Call) (string, limit) {
	service, _, _ := strings.Cut(call.Action, ":")
	for _, name := range []string{call.Action, service + ":*"} {
		if l, ok := specialLimits[name]; ok {
			return name, l
		}
	}
	if call.Write {
		return call.Action, writeLimit
	}
	return call.Action, readLimit
}

func (w *World) admit(call Call) bool {
	if w.options.NoThrottle {
		return true
	}
	name, l := bucketFor(call)
	key := bucketKey{place{call.Account, call.Region}, name}
	if w.buckets[key] == nil {
		share := cmp.Or(w.options.BucketShare, 1)
		w.buckets[key] = rate.NewLimiter(rate.Limit(l.perSecond*share), max(1, int(l.burst*share)))
	}
	return w.buckets[key].AllowN(w.now, 1)
}
