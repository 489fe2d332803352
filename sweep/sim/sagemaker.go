package sim

import (
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// SageMakerEndpoint comes with its ENIs, a config NAME-config and a model NAME-model.
type SageMakerEndpoint struct {
	Name string
	In   Placement
	// PlacedByConfig puts the placement on the config rather than on the model.
	PlacedByConfig bool
	// Shadow makes the model a shadow variant's.
	Shadow bool
	// ConfigDeleted and ModelDeleted leave the endpoint running without them.
	ConfigDeleted, ModelDeleted bool
	// Components is its number of inference components, which block its deletion.
	Components int
	// NoInterfaces leaves out its ENIs.
	NoInterfaces bool
	// Leaks makes its ENIs turn available once drained, rather than vanish.
	Leaks bool
}

func (e SageMakerEndpoint) shape() shape {
	return shape{kind: KindSageMakerEndpoint, name: e.Name, state: "InService", names: e.In.keys()}
}

// SageMakerInterface is an available ENI as a SageMaker endpoint leaves them.
func SageMakerInterface(endpoint, subnet string, groups ...string) Interface {
	return Interface{
		Description: "SageMaker managed ENI for endpoint " + endpoint + " instance i-0a1b2c3d4e5f60718",
		Subnet:      subnet, Groups: groups,
	}
}

func (e SageMakerEndpoint) furnish(r *Region, n *node) {
	if !e.NoInterfaces {
		eni := SageMakerInterface(e.Name, "")
		eni.Leaks, eni.AttachmentOwner = e.Leaks, StrangerAccount
		r.plug(n, e.In, eni)
	}
}

func (e SageMakerEndpoint) destroy(r *Region, n *node) error {
	if e.Components > 0 {
		return refuse("ValidationException", "Cannot delete endpoint %s while it has inference components.", n.id)
	}
	if !n.deleting {
		r.deleteSlowly(n, "Deleting")
		r.drainInterfaces(n, r.world.options.DeleteDelay)
	}
	return nil
}

// Notebook is a SageMaker notebook instance with its ENI, which is available while it is Stopped.
type Notebook struct {
	Name    string
	In      Placement
	Stopped bool
}

func (b Notebook) shape() shape {
	return shape{kind: KindNotebook, name: b.Name, state: lo.Ternary(b.Stopped, "Stopped", "InService"), names: b.In.keys()}
}

func (b Notebook) furnish(r *Region, n *node) {
	for _, subnet := range lo.Slice(b.In.Subnets, 0, 1) {
		r.add(Interface{
			Description: "[Do not delete] Network Interface created to access resources in your VPC for SageMaker Notebook Instance " + b.Name,
			Subnet:      subnet, Groups: b.In.Groups, InUse: !b.Stopped, AttachmentOwner: StrangerAccount,
		}, partOf(n))
	}
}

var sageMakerPages = pageSizes{least: 1, most: 100, usual: 10}

var sageMakerOperations = operations{
	"ListEndpoints":            {run: listSageMakerEndpoints},
	"DescribeEndpoint":         {run: describeSageMakerEndpoint},
	"DescribeEndpointConfig":   {run: describeEndpointConfig},
	"DescribeModel":            {run: describeModel},
	"ListTags":                 {run: listSageMakerTags},
	"ListInferenceComponents":  {run: listInferenceComponents},
	"ListNotebookInstances":    {run: listNotebooks},
	"DescribeNotebookInstance": {run: describeNotebook},
	"DeleteEndpoint":           deletion(KindSageMakerEndpoint, func(q *request) string { return q.input.EndpointName }),
}

type wireSageMakerEndpoint struct {
	EndpointName, EndpointArn, EndpointConfigName, EndpointStatus string
	CreationTime, LastModifiedTime                                timestamp
}

func (q *request) renderSageMakerEndpoint(n *node) (wireSageMakerEndpoint, bool) {
	return wireSageMakerEndpoint{n.id, q.arn(n), n.id + "-config", n.state, timestamp(n.created), timestamp(n.created)}, true
}

func listSageMakerEndpoints(q *request) (reply, error) {
	endpoints, next, err := page(q, q.inputCursor(sageMakerPages), q.tables[KindSageMakerEndpoint], q.renderSageMakerEndpoint)
	return struct {
		Endpoints []wireSageMakerEndpoint
		NextToken string `json:",omitempty"`
	}{endpoints, next}, err
}

func describeSageMakerEndpoint(q *request) (reply, error) {
	n, err := q.lookup(KindSageMakerEndpoint, q.input.EndpointName)
	if err != nil {
		return nil, err
	}
	out, _ := q.renderSageMakerEndpoint(n)
	return out, nil
}

type wireSageMakerVPC struct {
	Subnets []string
	Groups  []string `json:"SecurityGroupIds"`
}

func sageMakerVPC(in Placement, shown bool) *wireSageMakerVPC {
	return lo.Ternary(shown && len(in.Subnets) > 0, &wireSageMakerVPC{in.Subnets, in.Groups}, nil)
}

// endpointBehind finds the endpoint that a config or model is named after. They outlive it.
func (q *request) endpointBehind(name, suffix string) (SageMakerEndpoint, bool) {
	endpoint, named := strings.CutSuffix(name, suffix)
	e, found := lo.FromPtr(q.nodes[Key(KindSageMakerEndpoint, endpoint)]).spec.(SageMakerEndpoint)
	return e, named && found
}

type wireVariant struct{ VariantName, ModelName string }

type wireEndpointConfig struct {
	EndpointConfigName                           string
	ProductionVariants, ShadowProductionVariants []wireVariant     `json:",omitempty"`
	VpcConfig                                    *wireSageMakerVPC `json:",omitempty"`
}

func describeEndpointConfig(q *request) (reply, error) {
	name := q.input.EndpointConfigName
	e, found := q.endpointBehind(name, "-config")
	if !found || e.ConfigDeleted {
		return nil, refuse("ValidationException", "Could not find endpoint configuration %q.", name)
	}
	out := wireEndpointConfig{EndpointConfigName: name, VpcConfig: sageMakerVPC(e.In, e.PlacedByConfig)}
	variants := lo.Ternary(e.Shadow, &out.ShadowProductionVariants, &out.ProductionVariants)
	*variants = []wireVariant{{"AllTraffic", e.Name + "-model"}}
	return out, nil
}

func describeModel(q *request) (reply, error) {
	e, found := q.endpointBehind(q.input.ModelName, "-model")
	if !found || e.ModelDeleted {
		return nil, refuse("ValidationException", "Could not find model %q.", q.input.ModelName)
	}
	return struct {
		ModelName string
		VpcConfig *wireSageMakerVPC `json:",omitempty"`
	}{q.input.ModelName, sageMakerVPC(e.In, !e.PlacedByConfig)}, nil
}

func listSageMakerTags(q *request) (reply, error) {
	n, err := q.byARN(q.input.ResourceArn, KindSageMakerEndpoint, KindNotebook)
	if err != nil {
		return nil, err
	}
	tags, next, err := pageSlice(q, q.inputCursor(pageSizes{least: 50, most: 100, usual: 100}), tagsOf(n))
	return struct {
		Tags      []tag
		NextToken string `json:",omitempty"`
	}{tags, next}, err
}

type wireComponent struct{ InferenceComponentName, EndpointName, InferenceComponentStatus string }

func listInferenceComponents(q *request) (reply, error) {
	var all []wireComponent
	endpoints, _ := q.selection(KindSageMakerEndpoint, q.input.EndpointNameEquals) // an unknown one has none
	for _, n := range endpoints {
		for i := range lo.Ternary(n.gone, 0, n.spec.(SageMakerEndpoint).Components) {
			all = append(all, wireComponent{n.id + "-component-" + strconv.Itoa(i+1), n.id, "InService"})
		}
	}
	components, next, err := pageSlice(q, q.inputCursor(sageMakerPages), all)
	return struct {
		InferenceComponents []wireComponent
		NextToken           string `json:",omitempty"`
	}{components, next}, err
}

type wireNotebook struct {
	NotebookInstanceName, NotebookInstanceArn, NotebookInstanceStatus string

	CreationTime   timestamp
	Subnet         string   `json:"SubnetId,omitempty"`
	SecurityGroups []string `json:",omitempty"`
	Interface      string   `json:"NetworkInterfaceId,omitempty"`
}

func (q *request) renderNotebook(n *node) (wireNotebook, bool) {
	in := n.spec.(Notebook).In
	return wireNotebook{
		n.id, q.arn(n), n.state, timestamp(n.created),
		lo.FirstOrEmpty(in.Subnets), in.Groups, lo.FirstOrEmpty(ids(q.childrenOf(n, KindInterface))),
	}, true
}

func listNotebooks(q *request) (reply, error) {
	notebooks, next, err := page(q, q.inputCursor(sageMakerPages), q.tables[KindNotebook], q.renderNotebook)
	return struct {
		NotebookInstances []wireNotebook
		NextToken         string `json:",omitempty"`
	}{notebooks, next}, err
}

func describeNotebook(q *request) (reply, error) {
	n, err := q.lookup(KindNotebook, q.input.NotebookInstanceName)
	if err != nil {
		return nil, err
	}
	out, _ := q.renderNotebook(n)
	return out, nil
}
