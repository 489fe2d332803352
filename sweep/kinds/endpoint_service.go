package kinds

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

const endpointService resource.Kind = "vpc-endpoint-service"

func init() {
	register(&kind{
		name: endpointService, role: resource.Holder, noun: "endpoint service", prefix: "vpce-svc-",
		stackTypes: []string{"AWS::EC2::VPCEndpointService"},
		clears:     []string{"ec2", "delete-vpc-endpoint-service-configurations", "--service-ids"},
		holds:      []resource.Kind{resource.VPC, balancer},
		reads:      []string{"ec2:DescribeVpcEndpointServiceConfigurations"},
		list:       listEndpointServices,
	})
}

func listEndpointServices(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(token *string) (*ec2.DescribeVpcEndpointServiceConfigurationsOutput, error) {
			return r.ec2.DescribeVpcEndpointServiceConfigurations(ctx, &ec2.DescribeVpcEndpointServiceConfigurationsInput{MaxResults: fullPage, NextToken: token})
		},
		func(out *ec2.DescribeVpcEndpointServiceConfigurationsOutput) ([]types.ServiceConfiguration, *string) {
			return out.ServiceConfigurations, out.NextToken
		},
		func(service types.ServiceConfiguration) *item {
			it := r.ec2Item(endpointService, service.ServiceId, nil, nil, service.Tags)
			it.link = func(x *index) {
				for _, arn := range slices.Concat(service.NetworkLoadBalancerArns, service.GatewayLoadBalancerArns) {
					for _, behind := range x.called(balancer, arn) {
						it.use(balancer, behind.ID)
						for _, used := range behind.Uses {
							it.use(used.Kind, used.ID)
						}
					}
				}
			}
			return it.live(string(service.ServiceState), "deleted")
		}))
}
