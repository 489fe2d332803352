package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"sweeper/sweep/resource"
)

const egressGateway resource.Kind = "egress-only-gateway"

func init() {
	register(&kind{
		name: egressGateway, role: resource.Part, noun: "egress-only gateway", prefix: "eigw-",
		stackTypes: []string{"AWS::EC2::EgressOnlyInternetGateway"},
		holds:      []resource.Kind{resource.VPC},
		reads:      []string{"ec2:DescribeEgressOnlyInternetGateways"},
		list:       listEgressGateways,
		writes: map[resource.Op]write{resource.Delete: {
			action: "ec2:DeleteEgressOnlyInternetGateway",
			do: func(ctx context.Context, r *Region, c resource.Change) error {
				return errorOf(r.ec2.DeleteEgressOnlyInternetGateway(ctx, &ec2.DeleteEgressOnlyInternetGatewayInput{EgressOnlyInternetGatewayId: &c.Resource.ID}))
			},
		}},
	})
}

func listEgressGateways(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return collect(
		func(token *string) (*ec2.DescribeEgressOnlyInternetGatewaysOutput, error) {
			return r.ec2.DescribeEgressOnlyInternetGateways(ctx, &ec2.DescribeEgressOnlyInternetGatewaysInput{MaxResults: aws.Int32(255), NextToken: token})
		},
		func(out *ec2.DescribeEgressOnlyInternetGatewaysOutput) ([]types.EgressOnlyInternetGateway, *string) {
			return out.EgressOnlyInternetGateways, out.NextToken
		},
		func(gateway types.EgressOnlyInternetGateway) *item {
			it := r.ec2Item(egressGateway, gateway.EgressOnlyInternetGatewayId, lo.FirstOrEmpty(gateway.Attachments).VpcId, nil, gateway.Tags)
			if it.VPC == "" {
				it.guard("is in no VPC that could go")
			}
			return it
		})
}
