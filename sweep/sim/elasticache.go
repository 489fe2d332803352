package sim

import "github.com/samber/lo"

// CacheSubnetGroup names subnets for ElastiCache without blocking them.
type CacheSubnetGroup struct {
	Name    string
	Subnets []string
}

func (g CacheSubnetGroup) shape() shape {
	return shape{kind: KindCacheSubnetGroup, name: g.Name, names: g.Subnets}
}

func (CacheSubnetGroup) destroy(r *Region, n *node) error {
	if r.blockers[n.key] > 0 {
		return refuse("CacheSubnetGroupInUse", "Cache subnet group %s is currently in use by a cache cluster.", n.id)
	}
	return r.deleteUnblocked(n)
}

// CacheCluster comes with an ENI, and blocks the CacheSubnetGroup with key SubnetGroup.
type CacheCluster struct {
	Name, SubnetGroup string
	Groups            []string
}

func (c CacheCluster) shape() shape {
	return shape{kind: KindCacheCluster, name: c.Name, state: "available", blocks: []string{c.SubnetGroup}, names: c.Groups}
}

func (c CacheCluster) furnish(r *Region, n *node) {
	subnets := r.must(c.SubnetGroup).spec.(CacheSubnetGroup).Subnets
	r.plug(n, In(subnets[0], c.Groups...), Interface{
		Description: "ElastiCache " + c.Name, RequesterManaged: true, AttachmentOwner: "amazon-elasticache",
	})
}

var cacheOperations = operations{
	"DescribeCacheSubnetGroups": {run: describeCacheSubnetGroups},
	"DescribeCacheClusters":     {run: describeCacheClusters},
	"ListTagsForResource":       tagListing(KindCacheSubnetGroup, KindCacheCluster),
	"DeleteCacheSubnetGroup":    deletion(KindCacheSubnetGroup, param("CacheSubnetGroupName")),
}

type wireCacheSubnetGroup struct {
	CacheSubnetGroupName, ARN string

	VPC     string          `xml:"VpcId"`
	Subnets []wireSubnetRef `xml:"Subnets>Subnet"`
}

func describeCacheSubnetGroups(q *request) (reply, error) {
	groups, next, err := pageOfRecords(q, KindCacheSubnetGroup, "CacheSubnetGroupName", func(n *node) (wireCacheSubnetGroup, bool) {
		return wireCacheSubnetGroup{n.id, q.arn(n), n.vpc, subnetRefs(n.spec.(CacheSubnetGroup).Subnets)}, true
	})
	return struct {
		Groups []wireCacheSubnetGroup `xml:"CacheSubnetGroups>CacheSubnetGroup"`
		Marker string                 `xml:",omitempty"`
	}{groups, next}, err
}

type wireCacheCluster struct {
	ID                                            string `xml:"CacheClusterId"`
	ARN, CacheClusterStatus, CacheSubnetGroupName string

	Groups []wireCacheGroupRef `xml:"SecurityGroups>member"`
}

type wireCacheGroupRef struct {
	ID string `xml:"SecurityGroupId"`
}

func describeCacheClusters(q *request) (reply, error) {
	clusters, next, err := pageOfRecords(q, KindCacheCluster, "CacheClusterId", func(n *node) (wireCacheCluster, bool) {
		c := n.spec.(CacheCluster)
		groups := lo.Map(c.Groups, func(id string, _ int) wireCacheGroupRef { return wireCacheGroupRef{id} })
		return wireCacheCluster{n.id, q.arn(n), n.state, q.must(c.SubnetGroup).id, groups}, true
	})
	return struct {
		Clusters []wireCacheCluster `xml:"CacheClusters>CacheCluster"`
		Marker   string             `xml:",omitempty"`
	}{clusters, next}, err
}
