package sim

import "github.com/samber/lo"

// DBSubnetGroup names subnets for RDS without blocking them.
type DBSubnetGroup struct {
	Name    string
	Subnets []string
}

func (g DBSubnetGroup) shape() shape {
	return shape{kind: KindDBSubnetGroup, name: g.Name, state: "Complete", names: g.Subnets}
}

func (DBSubnetGroup) destroy(r *Region, n *node) error {
	if r.blockers[n.key] > 0 {
		return refuse("InvalidDBSubnetGroupStateFault", "Cannot delete the subnet group '%s' because a database is still using it.", n.id)
	}
	return r.deleteUnblocked(n)
}

// Database is an RDS instance with an ENI, or a Cluster with none. It blocks the DBSubnetGroup with key SubnetGroup.
type Database struct {
	Name, SubnetGroup string
	Groups            []string
	Cluster           bool
}

func (d Database) shape() shape {
	return shape{kind: KindDatabase, name: d.Name, state: "available", blocks: []string{d.SubnetGroup}, names: d.Groups}
}

func (d Database) furnish(r *Region, n *node) {
	if subnets := r.must(d.SubnetGroup).spec.(DBSubnetGroup).Subnets; !d.Cluster {
		r.plug(n, In(subnets[0], d.Groups...), Interface{
			Description: "RDSNetworkInterface", RequesterManaged: true, Requester: "amazon-rds", AttachmentOwner: "amazon-rds",
		})
	}
}

var rdsOperations = operations{
	"DescribeDBSubnetGroups": {run: describeDBSubnetGroups},
	"DescribeDBInstances":    {run: describeDBInstances},
	"DescribeDBClusters":     {run: describeDBClusters},
	"ListTagsForResource":    tagListing(KindDBSubnetGroup, KindDatabase),
	"DeleteDBSubnetGroup":    deletion(KindDBSubnetGroup, param("DBSubnetGroupName")),
}

// pageOfRecords pages as RDS and ElastiCache do.
func pageOfRecords[W any](q *request, kind Kind, nameParam string, render func(*node) (W, bool)) ([]W, string, error) {
	c := q.formCursor("Marker", "MaxRecords", pageSizes{least: 20, most: 100, usual: 100})
	return pageNamed(q, c, kind, q.values(nameParam), render)
}

// tagListing is the ListTagsForResource of RDS and ElastiCache.
func tagListing(kinds ...Kind) operation {
	return operation{run: func(q *request) (reply, error) {
		n, err := q.byARN(q.form.Get("ResourceName"), kinds...)
		if err != nil {
			return nil, err
		}
		return struct {
			Tags []tag `xml:"TagList>Tag"`
		}{tagsOf(n)}, nil
	}}
}

type wireSubnetRef struct{ SubnetIdentifier string }

func subnetRefs(subnets []string) []wireSubnetRef {
	return lo.Map(subnets, func(id string, _ int) wireSubnetRef { return wireSubnetRef{id} })
}

type wireDBSubnetGroup struct {
	DBSubnetGroupName, DBSubnetGroupArn, SubnetGroupStatus string

	VPC     string          `xml:"VpcId"`
	Subnets []wireSubnetRef `xml:"Subnets>Subnet"`
}

func (q *request) renderDBSubnetGroup(n *node) (wireDBSubnetGroup, bool) {
	return wireDBSubnetGroup{n.id, q.arn(n), n.state, n.vpc, subnetRefs(n.spec.(DBSubnetGroup).Subnets)}, true
}

func describeDBSubnetGroups(q *request) (reply, error) {
	groups, next, err := pageOfRecords(q, KindDBSubnetGroup, "DBSubnetGroupName", q.renderDBSubnetGroup)
	return struct {
		Groups []wireDBSubnetGroup `xml:"DBSubnetGroups>DBSubnetGroup"`
		Marker string              `xml:",omitempty"`
	}{groups, next}, err
}

type wireDBGroupRef struct {
	ID string `xml:"VpcSecurityGroupId"`
}

func (d Database) groupRefs() []wireDBGroupRef {
	return lo.Map(d.Groups, func(id string, _ int) wireDBGroupRef { return wireDBGroupRef{id} })
}

type wireDBInstance struct {
	DBInstanceIdentifier, DBInstanceArn, DBInstanceStatus string

	DBSubnetGroup wireDBSubnetGroup
	Groups        []wireDBGroupRef `xml:"VpcSecurityGroups>VpcSecurityGroupMembership"`
	Tags          []tag            `xml:"TagList>Tag"`
}

func describeDBInstances(q *request) (reply, error) {
	instances, next, err := pageOfRecords(q, KindDatabase, "DBInstanceIdentifier", func(n *node) (wireDBInstance, bool) {
		d := n.spec.(Database)
		subnets, _ := q.renderDBSubnetGroup(q.must(d.SubnetGroup))
		return wireDBInstance{n.id, q.arn(n), n.state, subnets, d.groupRefs(), tagsOf(n)}, !d.Cluster
	})
	return struct {
		Instances []wireDBInstance `xml:"DBInstances>DBInstance"`
		Marker    string           `xml:",omitempty"`
	}{instances, next}, err
}

type wireDBCluster struct {
	DBClusterIdentifier, DBClusterArn, Status, DBSubnetGroup string

	Groups []wireDBGroupRef `xml:"VpcSecurityGroups>VpcSecurityGroupMembership"`
	Tags   []tag            `xml:"TagList>Tag"`
}

func describeDBClusters(q *request) (reply, error) {
	clusters, next, err := pageOfRecords(q, KindDatabase, "DBClusterIdentifier", func(n *node) (wireDBCluster, bool) {
		d := n.spec.(Database)
		return wireDBCluster{n.id, q.arn(n), n.state, q.must(d.SubnetGroup).id, d.groupRefs(), tagsOf(n)}, d.Cluster
	})
	return struct {
		Clusters []wireDBCluster `xml:"DBClusters>DBCluster"`
		Marker   string          `xml:",omitempty"`
	}{clusters, next}, err
}
