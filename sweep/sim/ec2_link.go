package sim

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
)

// StrangerAccount owns whatever is referred to but was never added to the world.
const StrangerAccount = "999988887777"

const pendingAcceptance = "pending-acceptance"

// Peering connects two VPCs. It is listed in the regions of both; a VPC that
// was never added is StrangerAccount's.
type Peering struct {
	Requester, Accepter string
	// Pending makes it a request, which blocks only the accepter.
	Pending bool
}

func (p Peering) shape() shape {
	if p.Pending {
		return shape{kind: KindPeering, state: pendingAcceptance, blocks: []string{p.Accepter}, names: []string{p.Requester}}
	}
	return shape{kind: KindPeering, state: "active", blocks: []string{p.Requester, p.Accepter}}
}

func (p Peering) homes(w *World) []*Region {
	return lo.Compact([]*Region{w.homes[p.Requester], w.homes[p.Accepter]})
}

func (p Peering) furnish(r *Region, n *node) {
	for _, home := range p.homes(r.world) {
		if home.nodes[n.id] == nil {
			home.add(p, WithID(n.id))
		}
	}
}

func (p Peering) destroy(r *Region, n *node) error {
	if p.Pending && r.world.side(p.Requester).Owner != r.Account {
		return refuse("OperationNotPermitted", "The request %s must be rejected, not deleted.", n.id)
	}
	r.delete(n)
	return nil
}

func (p Peering) leave(r *Region, n *node) {
	for _, home := range p.homes(r.world) {
		if twin := home.live(n.id); twin != nil {
			twin.changed = n.changed
			home.drop(twin)
		}
	}
}

// TransitAttachment attaches the VPC of Subnets to a transit gateway, with an ENI in each.
type TransitAttachment struct {
	Subnets []string
	// Gateway is the transit gateway's ID. By default all attachments share one.
	Gateway string
}

func (a TransitAttachment) shape() shape {
	return shape{kind: KindTransitAttachment, state: "available", blocks: a.Subnets}
}

func (a TransitAttachment) gateway() string { return cmp.Or(a.Gateway, "tgw-0123456789abcdef0") }

func (a TransitAttachment) furnish(r *Region, n *node) {
	r.plug(n, Placement{Subnets: a.Subnets}, Interface{
		Description: "Network Interface for Transit Gateway Attachment " + n.id, Type: "transit_gateway",
	})
}

func (TransitAttachment) destroy(r *Region, n *node) error {
	if n.deleting {
		return refuse("IncorrectState", "%s is in invalid state", n.id)
	}
	r.deleteSlowly(n, "deleting")
	return nil
}

// connection returns the peering or transit gateway that joins a VPC to one in another place.
func (r *Region) connection(vpc string, there *Region, otherVPC string) (peering, gateway string) {
	for _, n := range r.referrers(KindPeering, vpc) {
		if n.state == "active" && slices.Contains(n.links, otherVPC) {
			return n.id, ""
		}
	}
	gatewayOf := func(n *node, _ int) string { return n.spec.(TransitAttachment).gateway() }
	return "", lo.FirstOrEmpty(lo.Intersect(
		lo.Map(r.referrers(KindTransitAttachment, vpc), gatewayOf),
		lo.Map(there.referrers(KindTransitAttachment, otherVPC), gatewayOf)))
}

// VPNGateway is attached if VPC is set.
type VPNGateway struct {
	VPC string

	detaching    bool
	detachedFrom string // EC2 goes on listing the attachment
}

func (g VPNGateway) shape() shape {
	return shape{kind: KindVPNGateway, state: "available", blocks: []string{g.VPC}, names: []string{g.detachedFrom}}
}

func (g VPNGateway) destroy(r *Region, n *node) error {
	if g.VPC != "" || r.blockers[n.key] > 0 {
		return refuse("IncorrectState", "The VPN gateway %s is in use.", n.id)
	}
	r.delete(n)
	return nil
}

func (r *Region) detachVPNGateway(n *node, vpc string) error {
	if vpc == "" || n.spec.(VPNGateway).VPC != vpc {
		return refuse("InvalidVpnGatewayAttachment.NotFound", "The attachment of %s to %s does not exist", n.id, vpc)
	}
	n.changed = true
	r.set(n, VPNGateway{VPC: vpc, detaching: true})
	r.world.after(r.world.options.DeleteDelay, func() { r.set(n, VPNGateway{detachedFrom: vpc}) })
	return nil
}

// VPNConnection blocks its VPN gateway.
type VPNConnection struct{ Gateway string }

func (c VPNConnection) shape() shape {
	return shape{kind: KindVPNConnection, state: "available", blocks: []string{c.Gateway}}
}

var linkOperations = operations{
	"DescribeVpcPeeringConnections": describe(listing{
		kind: KindPeering, set: "vpcPeeringConnectionSet", idParam: "VpcPeeringConnectionId",
		idFilter: "vpc-peering-connection-id", sizes: upTo1000, stateFilter: "status-code",
		fields: fieldFilters{
			"requester-vpc-info.vpc-id": func(n *node) string { return n.spec.(Peering).Requester },
			"accepter-vpc-info.vpc-id":  func(n *node) string { return n.spec.(Peering).Accepter },
		},
	}, renderPeering),
	"DescribeTransitGatewayVpcAttachments": describe(listing{
		kind: KindTransitAttachment, set: "transitGatewayVpcAttachments", idParam: "TransitGatewayAttachmentIds",
		idFilter: "transit-gateway-attachment-id", sizes: upTo1000, linkFilters: byVPC, stateFilter: "state",
	}, renderTransitAttachment),
	"DescribeVpnGateways": describe(listing{
		kind: KindVPNGateway, set: "vpnGatewaySet", idParam: "VpnGatewayId", idFilter: "vpn-gateway-id",
		linkFilters: []string{"attachment.vpc-id"}, stateFilter: "state",
	}, renderVPNGateway),
	"DescribeVpnConnections": describe(listing{
		kind: KindVPNConnection, set: "vpnConnectionSet", idParam: "VpnConnectionId", idFilter: "vpn-connection-id",
		linkFilters: []string{"vpn-gateway-id"}, stateFilter: "state",
	}, renderVPNConnection),

	"DeleteVpcPeeringConnection":        deletion(KindPeering, param("VpcPeeringConnectionId")),
	"DeleteTransitGatewayVpcAttachment": deletion(KindTransitAttachment, param("TransitGatewayAttachmentId")),
	"DeleteVpnGateway":                  deletion(KindVPNGateway, param("VpnGatewayId")),
	"DetachVpnGateway": write(KindVPNGateway, param("VpnGatewayId"), func(q *request, n *node) error {
		return q.detachVPNGateway(n, q.form.Get("VpcId"))
	}),
}

type wirePeering struct {
	ID        string          `xml:"vpcPeeringConnectionId"`
	Status    string          `xml:"status>code"`
	Requester wirePeeringSide `xml:"requesterVpcInfo"`
	Accepter  wirePeeringSide `xml:"accepterVpcInfo"`
	Tags      []ec2Tag        `xml:"tagSet>item"`
}

type wirePeeringSide struct {
	VPC    string `xml:"vpcId"`
	Owner  string `xml:"ownerId"`
	Region string `xml:"region"`
}

func (w *World) side(vpc string) wirePeeringSide {
	if home := w.homes[vpc]; home != nil {
		return wirePeeringSide{vpc, home.must(vpc).owner, home.Name}
	}
	return wirePeeringSide{VPC: vpc, Owner: StrangerAccount}
}

func renderPeering(r *Region, n *node, p Peering) wirePeering {
	out := wirePeering{n.id, n.state, r.world.side(p.Requester), r.world.side(p.Accepter), common(n).Tags}
	out.Requester.Region, out.Accepter.Region = cmp.Or(out.Requester.Region, r.Name), cmp.Or(out.Accepter.Region, r.Name)
	return out
}

type wireTransitAttachment struct {
	ec2Common
	ID       string    `xml:"transitGatewayAttachmentId"`
	Gateway  string    `xml:"transitGatewayId"`
	VPCOwner string    `xml:"vpcOwnerId"`
	Subnets  []string  `xml:"subnetIds>item"`
	Created  timestamp `xml:"creationTime"`
}

func renderTransitAttachment(_ *Region, n *node, a TransitAttachment) wireTransitAttachment {
	return wireTransitAttachment{common(n), n.id, a.gateway(), n.owner, a.Subnets, timestamp(n.created)}
}

type wireVPNGateway struct {
	ec2Common
	ID          string              `xml:"vpnGatewayId"`
	Attachments []wireVPCAttachment `xml:"attachments>item"`
}

func renderVPNGateway(_ *Region, n *node, g VPNGateway) wireVPNGateway {
	return wireVPNGateway{common(n), n.id, append(
		attachedTo(g.VPC, lo.Ternary(g.detaching, "detaching", "attached")), attachedTo(g.detachedFrom, "detached")...)}
}

type wireVPNConnection struct {
	ec2Common
	ID      string `xml:"vpnConnectionId"`
	Gateway string `xml:"vpnGatewayId"`
}

func renderVPNConnection(_ *Region, n *node, c VPNConnection) wireVPNConnection {
	return wireVPNConnection{common(n), n.id, c.Gateway}
}
