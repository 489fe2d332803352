package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

const connectEndpoint resource.Kind = "instance-connect-endpoint"

func init() {
	register(&kind{
		name: connectEndpoint, role: resource.Holder, noun: "Instance Connect endpoint", prefix: "eice-",
		stackTypes: []string{"AWS::EC2::InstanceConnectEndpoint"},
		clears:     []string{"ec2", "delete-instance-connect-endpoint", "--instance-connect-endpoint-id"},
		holds:      network,
		reads:      []string{"ec2:DescribeInstanceConnectEndpoints"},
		list:       listConnectEndpoints,
	})
}

func listConnectEndpoints(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(token *string) (*ec2.DescribeInstanceConnectEndpointsOutput, error) {
			return r.ec2.DescribeInstanceConnectEndpoints(ctx, &ec2.DescribeInstanceConnectEndpointsInput{MaxResults: aws.Int32(50), NextToken: token})
		},
		func(out *ec2.DescribeInstanceConnectEndpointsOutput) ([]types.Ec2InstanceConnectEndpoint, *string) {
			return out.InstanceConnectEndpoints, out.NextToken
		},
		func(endpoint types.Ec2InstanceConnectEndpoint) *item {
			it := r.ec2Item(connectEndpoint, endpoint.InstanceConnectEndpointId, endpoint.VpcId, endpoint.OwnerId, endpoint.Tags)
			it.useNetwork([]string{aws.ToString(endpoint.SubnetId)}, endpoint.SecurityGroupIds)
			it.claimInterfaces(endpoint.NetworkInterfaceIds...)
			return it.live(string(endpoint.State), "delete-complete")
		}))
}
