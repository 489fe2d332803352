package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

func init() {
	register(&kind{
		name: resource.Subnet, role: resource.Network, noun: "subnet", prefix: "subnet-",
		stackTypes: []string{"AWS::EC2::Subnet"},
		holds:      []resource.Kind{resource.VPC, resource.Interface},
		holdsRoles: []resource.Role{resource.Part, resource.Address, resource.Owner, resource.Template},
		reads:      []string{"ec2:DescribeSubnets"},
		list:       listSubnets,
		writes: map[resource.Op]write{resource.Delete: {
			action: "ec2:DeleteSubnet",
			do: func(ctx context.Context, r *Region, c resource.Change) error {
				return errorOf(r.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &c.Resource.ID}))
			},
		}},
	})
}

func listSubnets(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return collect(
		func(token *string) (*ec2.DescribeSubnetsOutput, error) {
			return r.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{MaxResults: fullPage, NextToken: token})
		},
		func(out *ec2.DescribeSubnetsOutput) ([]types.Subnet, *string) { return out.Subnets, out.NextToken },
		func(subnet types.Subnet) *item {
			it := r.ec2Item(resource.Subnet, subnet.SubnetId, subnet.VpcId, subnet.OwnerId, subnet.Tags)
			it.Address, it.Zone = aws.ToString(subnet.CidrBlock), aws.ToString(subnet.AvailabilityZone)
			if aws.ToBool(subnet.DefaultForAz) {
				it.protect("is a default subnet")
			}
			if subnet.Type != nil && *subnet.Type != "" {
				it.guard("is managed by %s", *subnet.Type)
			}
			return it
		})
}
