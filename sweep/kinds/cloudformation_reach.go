package kinds

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"sweeper/sweep/resource"
)

var (
	// residentType matches the unlisted types whose resources live in a VPC.
	residentType = regexp.MustCompile(`^AWS::(AmazonMQ::Broker|DAX::Cluster|DMS::ReplicationInstance|DirectoryService::\w+AD|` +
		`(DocDB|Neptune|RDS)::DB(Cluster|Instance|Proxy)|EC2::ClientVpn\w+|ECS::Service|EFS::MountTarget|EKS::(Cluster|Nodegroup|FargateProfile)|EMR::Cluster|` +
		`ElastiCache::(CacheCluster|ReplicationGroup|ServerlessCache)|(Elasticsearch|OpenSearchService|SageMaker)::Domain|FSx::FileSystem|MSK::\w*Cluster|` +
		`MWAA::Environment|(MemoryDB|Redshift)::Cluster|RedshiftServerless::Workgroup|Route53Resolver::ResolverEndpoint|NetworkFirewall::Firewall|Transfer::Server)$`)
	// instanceAttachments have IDs that lead to nothing that is listed.
	instanceAttachments = []string{"AWS::EC2::NetworkInterfaceAttachment", "AWS::EC2::VolumeAttachment"}
)

// tieUnlisted relates a stack to what a member of an unlisted type is a part of.
// A live stack holds that. A failed stack is not retried if that is protected.
func tieUnlisted(x *index, it *item, m member) {
	switch {
	case !it.stack.root.stack.failed:
		for _, altered := range x.alteredBy(m) {
			altered.HeldBy = addRefs(altered.HeldBy, stack, it.ID)
		}
	case !m.retained:
		for _, reached := range x.reachedBy(m) {
			reached.ReliesOn = addRefs(reached.ReliesOn, stack, it.ID)
		}
	}
}

// alteredBy returns what a rule, route, attachment or association is a part of. Its ID names that: "rtb-0abc|0.0.0.0/0".
func (x *index) alteredBy(m member) []*item {
	if !strings.HasPrefix(m.stackType, "AWS::EC2::") {
		return nil
	}
	var altered []*item
	for part := range strings.SplitSeq(cmp.Or(m.group, m.physicalID), "|") {
		for _, kind := range []resource.Kind{resource.VPC, resource.Group, routeTable, networkACL, address} {
			altered = append(altered, lo.Reject(x.called(kind, part), func(it *item, _ int) bool { return part == it.Address || part == it.Name })...)
		}
	}
	return altered
}

// reachedBy returns all that may change when a member is deleted. Where it cannot be traced, that is all that it could be.
func (x *index) reachedBy(m member) []*item {
	switch {
	case residentType.MatchString(m.stackType):
		return lo.Filter(x.byKind[resource.Interface], func(eni *item, _ int) bool { return eni.State == resource.InUse && len(eni.Owners) == 0 })
	case slices.Contains(instanceAttachments, m.stackType):
		return x.byKind[instance]
	}
	reached := x.alteredBy(m)
	for _, altered := range reached {
		reached = append(reached, x.servedBy(altered)...)
	}
	return reached
}

// servedBy returns the subnets and gateways that a route table or an ACL is associated with.
func (x *index) servedBy(it *item) []*item {
	return lo.Compact(lo.Map(it.serves, func(served resource.Ref, _ int) *item { return x.get(served.Kind, served.ID) }))
}
