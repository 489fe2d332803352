//go:build interop

package interop

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"
)

func TestLiveScenarioCleansUp(t *testing.T) {
	t.Parallel()
	tg := motoTarget(t, "us-east-2")
	var networks []*network
	t.Run("scenario", func(t *testing.T) {
		sweepBesideDecoy(t.Context(), t, tg, func(n *network) { networks = append(networks, n) })
	})
	require.Len(t, networks, 2)
	for _, n := range networks {
		n.t = t
		n.settled(t.Context(), 0, nil)
	}
}

func TestLiveScenarioRefusesAnotherAccount(t *testing.T) {
	t.Parallel()
	tg := motoTarget(t, "us-east-2")
	tg.account = "111122223333"
	require.ErrorContains(t, tg.confirm(t.Context()), "the credentials are for account "+motoAccount)
}

func TestFullNetworkGoesInOneSweep(t *testing.T) {
	t.Parallel()
	sweepBesideDecoy(t.Context(), t, motoTarget(t, "us-west-2"), addNAT, addInterfaceEndpoint, addEgressOnlyGateway, addACL)
}

// addNAT is for moto alone, as are those below it: the first two would cost money.
func addNAT(n *network) {
	ctx := n.t.Context()
	address := call(ctx, n, n.api.AllocateAddress, &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc})
	id := call(ctx, n, n.api.CreateNatGateway, &ec2.CreateNatGatewayInput{
		SubnetId: &n.subnets[0], AllocationId: address.AllocationId,
	}).NatGateway.NatGatewayId
	created(n, id, n.api.DeleteNatGateway, &ec2.DeleteNatGatewayInput{NatGatewayId: id})

	n.t.Cleanup(func() {
		_, err := n.api.DescribeAddresses(context.Background(), &ec2.DescribeAddressesInput{AllocationIds: []string{*address.AllocationId}})
		require.NoError(n.t, err, "no rule matches the address, so it must stay allocated")
	})
}

func addInterfaceEndpoint(n *network) {
	id := call(n.t.Context(), n, n.api.CreateVpcEndpoint, &ec2.CreateVpcEndpointInput{
		VpcId: n.vpc, ServiceName: n.service("sts"), VpcEndpointType: types.VpcEndpointTypeInterface,
		SubnetIds: n.subnets[1:], SecurityGroupIds: n.groups[1:],
	}).VpcEndpoint.VpcEndpointId
	created(n, id, n.api.DeleteVpcEndpoints, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*id}})
}

func addEgressOnlyGateway(n *network) {
	id := call(n.t.Context(), n, n.api.CreateEgressOnlyInternetGateway, &ec2.CreateEgressOnlyInternetGatewayInput{
		VpcId: n.vpc,
	}).EgressOnlyInternetGateway.EgressOnlyInternetGatewayId
	created(n, id, n.api.DeleteEgressOnlyInternetGateway, &ec2.DeleteEgressOnlyInternetGatewayInput{EgressOnlyInternetGatewayId: id})
}

func addACL(n *network) {
	id := call(n.t.Context(), n, n.api.CreateNetworkAcl, &ec2.CreateNetworkAclInput{VpcId: n.vpc}).NetworkAcl.NetworkAclId
	created(n, id, n.api.DeleteNetworkAcl, &ec2.DeleteNetworkAclInput{NetworkAclId: id})
}
