package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"sweeper/sweep/cloud"
	"sweeper/sweep/resource"
)

var quotaActions = []string{"servicequotas:GetAWSDefaultServiceQuota", "servicequotas:GetServiceQuota"}

// Limit returns the account's limit, and whether it could be read. If not, it is AWS's default.
func (r *Region) Limit(ctx context.Context, quota resource.Quota) (limit int, read bool) {
	api := servicequotas.NewFromConfig(r.Config)
	applied, err := api.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &quota.Service, QuotaCode: &quota.Code})
	if err == nil && applied.Quota != nil && applied.Quota.Value != nil {
		return int(*applied.Quota.Value), true
	}
	// An account for which the quota was never changed may have no applied value.
	if err == nil || cloud.Code(err) == "NoSuchResourceException" {
		standard, err := api.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: &quota.Service, QuotaCode: &quota.Code})
		if err == nil && standard.Quota != nil && standard.Quota.Value != nil {
			return int(*standard.Quota.Value), true
		}
	}
	return quota.Default, false
}
