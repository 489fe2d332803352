package sim

type quotaID struct{ service, code string }

var defaultQuotas = map[quotaID]float64{
	{"vpc", "L-F678F1CE"}: 5,    // VPCs
	{"vpc", "L-DF5E4CA3"}: 5000, // ENIs
	{"vpc", "L-E79EC296"}: 2500, // security groups
	{"vpc", "L-A4707A72"}: 5,    // internet gateways
	{"vpc", "L-FE5A380F"}: 5,    // NAT gateways
	{"vpc", "L-407747CB"}: 200,  // subnets
	{"ec2", "L-0263D0A3"}: 5,    // elastic IPs
}

// SetQuota gives a quota, such as "L-F678F1CE", an applied value. Others have only their default.
func (r *Region) SetQuota(code string, value float64) {
	defer r.world.lock()()
	r.quotas[code] = value
}

var quotaOperations = operations{
	"GetServiceQuota": {run: func(q *request) (reply, error) {
		value, applied := q.quotas[q.input.QuotaCode]
		return q.quota(value, applied)
	}},
	"GetAWSDefaultServiceQuota": {run: func(q *request) (reply, error) {
		return q.quota(defaultQuotas[quotaID{q.input.ServiceCode, q.input.QuotaCode}], true)
	}},
}

type wireQuota struct {
	ServiceCode, QuotaCode string
	Value                  float64
}

func (q *request) quota(value float64, exists bool) (reply, error) {
	if _, known := defaultQuotas[quotaID{q.input.ServiceCode, q.input.QuotaCode}]; !known || !exists {
		return nil, refuse("NoSuchResourceException", "The request failed because the specified quota does not exist.")
	}
	return struct{ Quota wireQuota }{wireQuota{q.input.ServiceCode, q.input.QuotaCode, value}}, nil
}
