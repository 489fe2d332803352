package kinds

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"sweeper/sweep/cloud"
)

// ifOffered treats an EC2 feature that the region lacks as an empty listing.
func ifOffered(items []*item, err error) ([]*item, error) {
	if code := cloud.Code(err); code == "InvalidAction" || code == "UnsupportedOperation" {
		return nil, nil
	}
	return items, err
}

// whereOffered lists a service that is known to be lacking in some regions. It asks
// once even there, in case the service has arrived since, and takes no answer for no service.
func whereOffered(r *Region, lacking []string, list func(aws.Config) ([]*item, error)) ([]*item, error) {
	if slices.Contains(lacking, r.Name) {
		probe := r.Config.Copy()
		probe.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
		items, err := list(probe)
		if err == nil || len(items) == 0 && cloud.Code(err) == "" && !errors.Is(err, context.Canceled) {
			return items, nil
		}
	}
	return list(r.Config)
}
