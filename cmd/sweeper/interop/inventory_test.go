//go:build interop || live

package interop

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inventory is EC2's description of everything in the network, by ID. A test's network fits on one page.
func (n *network) inventory(ctx context.Context) map[string]any {
	found := map[string]any{}
	inVPC := []types.Filter{{Name: new("vpc-id"), Values: []string{*n.vpc}}}
	named := []types.Filter{{Name: new("tag:Name"), Values: []string{n.name}}}

	for _, r := range call(ctx, n, n.api.DescribeVpcs, &ec2.DescribeVpcsInput{Filters: inVPC}).Vpcs {
		found[*r.VpcId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeSubnets, &ec2.DescribeSubnetsInput{Filters: inVPC}).Subnets {
		found[*r.SubnetId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeSecurityGroups, &ec2.DescribeSecurityGroupsInput{Filters: inVPC}).SecurityGroups {
		found[*r.GroupId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeNetworkInterfaces, &ec2.DescribeNetworkInterfacesInput{Filters: inVPC}).NetworkInterfaces {
		found[*r.NetworkInterfaceId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeRouteTables, &ec2.DescribeRouteTablesInput{Filters: inVPC}).RouteTables {
		found[*r.RouteTableId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeNetworkAcls, &ec2.DescribeNetworkAclsInput{Filters: inVPC}).NetworkAcls {
		found[*r.NetworkAclId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeInternetGateways, &ec2.DescribeInternetGatewaysInput{Filters: named}).InternetGateways {
		found[*r.InternetGatewayId] = r
	}
	for _, r := range call(ctx, n, n.api.DescribeEgressOnlyInternetGateways, &ec2.DescribeEgressOnlyInternetGatewaysInput{}).EgressOnlyInternetGateways {
		if lo.Contains(n.ids, *r.EgressOnlyInternetGatewayId) {
			found[*r.EgressOnlyInternetGatewayId] = r
		}
	}
	// These two stay listed for a while after they are deleted.
	for _, r := range call(ctx, n, n.api.DescribeNatGateways, &ec2.DescribeNatGatewaysInput{Filter: inVPC}).NatGateways {
		if r.State != types.NatGatewayStateDeleted {
			found[*r.NatGatewayId] = r
		}
	}
	for _, r := range call(ctx, n, n.api.DescribeVpcEndpoints, &ec2.DescribeVpcEndpointsInput{Filters: inVPC}).VpcEndpoints {
		if !strings.EqualFold(string(r.State), "deleted") {
			found[*r.VpcEndpointId] = r
		}
	}
	return found
}

// settled returns the inventory once two readings, a pause apart, agree and show the wanted part of what was created.
// EC2's listings lag behind its writes.
func (n *network) settled(ctx context.Context, pause time.Duration, want []string) map[string]any {
	n.t.Helper()
	var previous, latest map[string]any
	for range 12 {
		previous, latest = latest, n.inventory(ctx)
		if lo.ElementsMatch(want, lo.Intersect(n.ids, lo.Keys(latest))) && assert.ObjectsAreEqual(previous, latest) {
			break
		}
		time.Sleep(pause)
	}
	require.ElementsMatch(n.t, want, lo.Intersect(n.ids, lo.Keys(latest)), "what exists of %s", n.name)
	require.Equal(n.t, previous, latest, "%s keeps changing", n.name)
	return latest
}
