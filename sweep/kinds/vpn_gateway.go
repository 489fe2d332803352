package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"sweeper/sweep/resource"
)

const vpnGateway resource.Kind = "vpn-gateway"

func init() {
	register(&kind{
		name: vpnGateway, role: resource.Link, noun: "VPN gateway", prefix: "vgw-",
		stackTypes: []string{"AWS::EC2::VPNGateway"},
		clears:     []string{"ec2", "describe-vpn-gateways", "--vpn-gateway-ids"},
		holds:      []resource.Kind{resource.VPC},
		reads:      []string{"ec2:DescribeVpnGateways"},
		list:       listVPNGateways,
		writes: map[resource.Op]write{
			resource.Detach: {
				action: "ec2:DetachVpnGateway", confirm: true,
				do: func(ctx context.Context, r *Region, c resource.Change) error {
					return errorOf(r.ec2.DetachVpnGateway(ctx, &ec2.DetachVpnGatewayInput{VpnGatewayId: &c.Resource.ID, VpcId: &c.Ties[0].To.ID}))
				},
			},
			resource.Delete: {
				action: "ec2:DeleteVpnGateway", confirm: true,
				do: func(ctx context.Context, r *Region, c resource.Change) error {
					return errorOf(r.ec2.DeleteVpnGateway(ctx, &ec2.DeleteVpnGatewayInput{VpnGatewayId: &c.Resource.ID}))
				},
			},
		},
	})
}

func listVPNGateways(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	return ifOffered(collect(
		func(*string) (*ec2.DescribeVpnGatewaysOutput, error) {
			return r.ec2.DescribeVpnGateways(ctx, &ec2.DescribeVpnGatewaysInput{})
		},
		func(out *ec2.DescribeVpnGatewaysOutput) ([]types.VpnGateway, *string) { return out.VpnGateways, nil },
		func(gateway types.VpnGateway) *item {
			it := r.ec2Item(vpnGateway, gateway.VpnGatewayId, nil, nil, gateway.Tags)
			for _, attachment := range gateway.VpcAttachments {
				it.attach(attachment.VpcId, attachment.State)
			}
			return it.live(string(gateway.State), "deleted")
		}))
}
