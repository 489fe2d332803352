package sim

import "github.com/samber/lo"

// Project is a CodeBuild project, which names a placement and holds no ENI.
type Project struct {
	Name string
	In   Placement
}

func (p Project) shape() shape { return shape{kind: KindProject, name: p.Name, names: p.In.keys()} }

const projectsPerCall = 100

var codeBuildOperations = operations{
	"ListProjects":     {run: listProjects},
	"BatchGetProjects": {run: getProjects},
}

func listProjects(q *request) (reply, error) {
	c := q.inputCursor(pageSizes{most: projectsPerCall, usual: projectsPerCall})
	names, next, err := page(q, c, q.tables[KindProject], renderID)
	return struct {
		Projects []string `json:"projects"`
		Next     string   `json:"nextToken,omitempty"`
	}{names, next}, err
}

type wireProjects struct {
	Found   []wireProject `json:"projects,omitempty"`
	Missing []string      `json:"projectsNotFound,omitempty"`
}

type wireProject struct {
	Name    string           `json:"name"`
	ARN     string           `json:"arn"`
	Created timestamp        `json:"created"`
	Tags    []wireProjectTag `json:"tags"`
	VPC     wireProjectVPC   `json:"vpcConfig,omitzero"`
}

type wireProjectTag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type wireProjectVPC struct {
	ID      string   `json:"vpcId"`
	Subnets []string `json:"subnets"`
	Groups  []string `json:"securityGroupIds"`
}

func getProjects(q *request) (reply, error) {
	if len(q.input.Names) == 0 || len(q.input.Names) > projectsPerCall {
		return nil, refuse("InvalidInputException", "Between 1 and %d projects must be named.", projectsPerCall)
	}
	var out wireProjects
	for _, name := range q.input.Names {
		n, err := q.lookup(KindProject, name)
		if err != nil {
			out.Missing = append(out.Missing, name)
			continue
		}
		in := n.spec.(Project).In
		tags := lo.Map(tagsOf(n), func(t tag, _ int) wireProjectTag { return wireProjectTag(t) })
		out.Found = append(out.Found, wireProject{n.id, q.arn(n), timestamp(n.created), tags, wireProjectVPC{n.vpc, in.Subnets, in.Groups}})
	}
	return out, nil
}
