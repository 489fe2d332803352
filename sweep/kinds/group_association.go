package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

// groupAssociation lends a security group to a VPC other than its own. Its ID is GROUP/VPC.
const groupAssociation resource.Kind = "security-group-association"

func init() {
	register(&kind{
		name: groupAssociation, role: resource.Holder, noun: "security group association",
		holds: []resource.Kind{resource.VPC, resource.Group},
		reads: []string{"ec2:DescribeSecurityGroupVpcAssociations"},
		list:  listGroupAssociations,
	})
}

func listGroupAssociations(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(token *string) (*ec2.DescribeSecurityGroupVpcAssociationsOutput, error) {
			return r.ec2.DescribeSecurityGroupVpcAssociations(ctx, &ec2.DescribeSecurityGroupVpcAssociationsInput{MaxResults: fullPage, NextToken: token})
		},
		func(out *ec2.DescribeSecurityGroupVpcAssociationsOutput) ([]types.SecurityGroupVpcAssociation, *string) {
			return out.SecurityGroupVpcAssociations, out.NextToken
		},
		func(a types.SecurityGroupVpcAssociation) *item {
			it := r.ec2Item(groupAssociation, aws.String(aws.ToString(a.GroupId)+"/"+aws.ToString(a.VpcId)), a.VpcId, nil, nil)
			it.use(resource.Group, aws.ToString(a.GroupId))
			return it.live(string(a.State), "disassociated", "association-failed")
		}))
}
