package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

const localGatewayAssociation resource.Kind = "local-gateway-association"

func init() {
	register(&kind{
		name: localGatewayAssociation, role: resource.Holder, noun: "local gateway association", prefix: "lgw-vpc-assoc-",
		stackTypes: []string{"AWS::EC2::LocalGatewayRouteTableVPCAssociation"},
		clears:     []string{"ec2", "delete-local-gateway-route-table-vpc-association", "--local-gateway-route-table-vpc-association-id"},
		holds:      []resource.Kind{resource.VPC},
		reads:      []string{"ec2:DescribeLocalGatewayRouteTableVpcAssociations"},
		list:       listLocalGatewayAssociations,
	})
}

func listLocalGatewayAssociations(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(token *string) (*ec2.DescribeLocalGatewayRouteTableVpcAssociationsOutput, error) {
			return r.ec2.DescribeLocalGatewayRouteTableVpcAssociations(ctx, &ec2.DescribeLocalGatewayRouteTableVpcAssociationsInput{NextToken: token})
		},
		func(out *ec2.DescribeLocalGatewayRouteTableVpcAssociationsOutput) ([]types.LocalGatewayRouteTableVpcAssociation, *string) {
			return out.LocalGatewayRouteTableVpcAssociations, out.NextToken
		},
		func(a types.LocalGatewayRouteTableVpcAssociation) *item {
			return r.ec2Item(localGatewayAssociation, a.LocalGatewayRouteTableVpcAssociationId, a.VpcId, nil, a.Tags).live(aws.ToString(a.State), "disassociated")
		}))
}
