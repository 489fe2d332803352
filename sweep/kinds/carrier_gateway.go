package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

const carrierGateway resource.Kind = "carrier-gateway"

func init() {
	register(&kind{
		name: carrierGateway, role: resource.Holder, noun: "carrier gateway", prefix: "cagw-",
		stackTypes: []string{"AWS::EC2::CarrierGateway"},
		clears:     []string{"ec2", "delete-carrier-gateway", "--carrier-gateway-id"},
		holds:      []resource.Kind{resource.VPC},
		reads:      []string{"ec2:DescribeCarrierGateways"},
		list:       listCarrierGateways,
	})
}

func listCarrierGateways(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(token *string) (*ec2.DescribeCarrierGatewaysOutput, error) {
			return r.ec2.DescribeCarrierGateways(ctx, &ec2.DescribeCarrierGatewaysInput{NextToken: token})
		},
		func(out *ec2.DescribeCarrierGatewaysOutput) ([]types.CarrierGateway, *string) {
			return out.CarrierGateways, out.NextToken
		},
		func(gateway types.CarrierGateway) *item {
			return r.ec2Item(carrierGateway, gateway.CarrierGatewayId, gateway.VpcId, gateway.OwnerId, gateway.Tags).live(string(gateway.State), "deleted")
		}))
}
