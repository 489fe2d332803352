//go:build interop || live

package interop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// network is a VPC and its contents, all with one Name tag.
type network struct {
	t    *testing.T
	api  *ec2.Client
	name string

	vpc             *string
	subnets, groups []string
	// ids are all that was created.
	ids []string
}

// newNetwork builds a network of resources that cost nothing, and removes what is left of it when the test ends.
func newNetwork(ctx context.Context, t *testing.T, cfg aws.Config, name string) *network {
	n := &network{t: t, api: ec2.NewFromConfig(cfg), name: name}
	vpc, err := n.api.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.77.0.0/16"), TagSpecifications: nameTag(types.ResourceTypeVpc, n.name)})
	require.NoError(t, err)
	n.vpc = vpc.Vpc.VpcId
	created(n, n.vpc, n.api.DeleteVpc, &ec2.DeleteVpcInput{VpcId: n.vpc})

	for i := range 2 {
		n.addSubnet(ctx, fmt.Sprintf("10.77.%d.0/24", i))
		n.addGroup(ctx, fmt.Sprintf("%s-%d", name, i))
	}
	n.allow(ctx, n.groups[0], n.groups[1])
	n.allow(ctx, n.groups[1], n.groups[0])
	n.addInterface(ctx)
	n.addGatewayEndpoint(ctx, n.addRouteTable(ctx, n.addInternetGateway(ctx)))
	return n
}

func nameTag(kind types.ResourceType, name string) []types.TagSpecification {
	return []types.TagSpecification{{ResourceType: kind, Tags: []types.Tag{{Key: new("Name"), Value: &name}}}}
}

// afterLag retries the errors that EC2 gives while a new resource is not yet known everywhere.
func afterLag(o *ec2.Options) {
	o.Retryer = retry.AddWithMaxAttempts(retry.AddWithErrorCodes(o.Retryer,
		"InvalidVpcID.NotFound", "InvalidVpcId.NotFound", "InvalidSubnetID.NotFound", "InvalidGroup.NotFound", "InvalidGatewayID.NotFound",
		"InvalidInternetGatewayID.NotFound", "InvalidRouteTableID.NotFound", "InvalidRouteTableId.NotFound"), 8)
}

type ec2Call[In, Out any] func(context.Context, *In, ...func(*ec2.Options)) (*Out, error)

func call[In, Out any](ctx context.Context, n *network, do ec2Call[In, Out], in *In) *Out {
	out, err := do(ctx, in, afterLag)
	require.NoError(n.t, err)
	return out
}

func created[In, Out any](n *network, id *string, remove ec2Call[In, Out], in *In) {
	n.ids = append(n.ids, *id)
	undo(n, remove, in)
}

// undo makes a call when the test ends, last one first. It does not rely on Sweeper, which may be what failed.
func undo[In, Out any](n *network, do ec2Call[In, Out], in *In) {
	n.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		_, err := do(ctx, in, func(o *ec2.Options) {
			o.Retryer = retry.AddWithMaxAttempts(retry.AddWithErrorCodes(o.Retryer, "DependencyViolation"), 8)
		})
		if refusal, ok := errors.AsType[smithy.APIError](err); ok &&
			(strings.HasSuffix(refusal.ErrorCode(), ".NotFound") || refusal.ErrorCode() == "Gateway.NotAttached") {
			return
		}
		assert.NoError(n.t, err, "delete by hand what is left with the tag Name=%s", n.name)
	})
}

func (n *network) addSubnet(ctx context.Context, block string) {
	id := call(ctx, n, n.api.CreateSubnet, &ec2.CreateSubnetInput{
		VpcId: n.vpc, CidrBlock: &block, TagSpecifications: nameTag(types.ResourceTypeSubnet, n.name),
	}).Subnet.SubnetId
	created(n, id, n.api.DeleteSubnet, &ec2.DeleteSubnetInput{SubnetId: id})
	n.subnets = append(n.subnets, *id)
}

func (n *network) addGroup(ctx context.Context, name string) {
	id := call(ctx, n, n.api.CreateSecurityGroup, &ec2.CreateSecurityGroupInput{
		VpcId: n.vpc, GroupName: &name, Description: &name, TagSpecifications: nameTag(types.ResourceTypeSecurityGroup, n.name),
	}).GroupId
	created(n, id, n.api.DeleteSecurityGroup, &ec2.DeleteSecurityGroupInput{GroupId: id})
	n.groups = append(n.groups, *id)
}

func (n *network) allow(ctx context.Context, from, to string) {
	rules := []types.IpPermission{{
		IpProtocol: new("tcp"), FromPort: aws.Int32(443), ToPort: aws.Int32(443), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &from}},
	}}
	call(ctx, n, n.api.AuthorizeSecurityGroupIngress, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &to, IpPermissions: rules})
	undo(n, n.api.RevokeSecurityGroupIngress, &ec2.RevokeSecurityGroupIngressInput{GroupId: &to, IpPermissions: rules})
}

func (n *network) addInterface(ctx context.Context) {
	id := call(ctx, n, n.api.CreateNetworkInterface, &ec2.CreateNetworkInterfaceInput{
		SubnetId: &n.subnets[0], Groups: n.groups[:1], TagSpecifications: nameTag(types.ResourceTypeNetworkInterface, n.name),
	}).NetworkInterface.NetworkInterfaceId
	created(n, id, n.api.DeleteNetworkInterface, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id})
}

func (n *network) addInternetGateway(ctx context.Context) *string {
	id := call(ctx, n, n.api.CreateInternetGateway, &ec2.CreateInternetGatewayInput{
		TagSpecifications: nameTag(types.ResourceTypeInternetGateway, n.name),
	}).InternetGateway.InternetGatewayId
	created(n, id, n.api.DeleteInternetGateway, &ec2.DeleteInternetGatewayInput{InternetGatewayId: id})
	call(ctx, n, n.api.AttachInternetGateway, &ec2.AttachInternetGatewayInput{InternetGatewayId: id, VpcId: n.vpc})
	undo(n, n.api.DetachInternetGateway, &ec2.DetachInternetGatewayInput{InternetGatewayId: id, VpcId: n.vpc})
	return id
}

func (n *network) addRouteTable(ctx context.Context, gateway *string) *string {
	id := call(ctx, n, n.api.CreateRouteTable, &ec2.CreateRouteTableInput{
		VpcId: n.vpc, TagSpecifications: nameTag(types.ResourceTypeRouteTable, n.name),
	}).RouteTable.RouteTableId
	created(n, id, n.api.DeleteRouteTable, &ec2.DeleteRouteTableInput{RouteTableId: id})
	call(ctx, n, n.api.CreateRoute, &ec2.CreateRouteInput{RouteTableId: id, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: gateway})
	association := call(ctx, n, n.api.AssociateRouteTable, &ec2.AssociateRouteTableInput{RouteTableId: id, SubnetId: &n.subnets[0]})
	undo(n, n.api.DisassociateRouteTable, &ec2.DisassociateRouteTableInput{AssociationId: association.AssociationId})
	return id
}

func (n *network) addGatewayEndpoint(ctx context.Context, table *string) {
	id := call(ctx, n, n.api.CreateVpcEndpoint, &ec2.CreateVpcEndpointInput{
		VpcId: n.vpc, ServiceName: n.service("s3"), VpcEndpointType: types.VpcEndpointTypeGateway,
		RouteTableIds: []string{*table}, TagSpecifications: nameTag(types.ResourceTypeVpcEndpoint, n.name),
	}).VpcEndpoint.VpcEndpointId
	created(n, id, n.api.DeleteVpcEndpoints, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*id}})
}

func (n *network) service(name string) *string {
	return new("com.amazonaws." + n.api.Options().Region + "." + name)
}
