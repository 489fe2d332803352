package sim

import "time"

// Where the demo's resources are.
const (
	DemoAccount = "111122223333"
	DemoRegion  = "us-west-2"
)

// Demo returns an account after a night of acceptance tests, with realistic latency.
// The clock of its draining ENIs starts now.
func Demo() *World {
	w := New(Options{
		Seed:        1,
		ReadLatency: 80 * time.Millisecond, WriteLatency: 250 * time.Millisecond,
		DeleteDelay: 1200 * time.Millisecond, DrainDelay: 500 * time.Millisecond,
	})
	r := w.Region(DemoAccount, DemoRegion)
	r.SetQuota("L-F678F1CE", 10)

	leaked := r.Network("tf-acc-checkout")
	r.Add(NATGateway{Subnet: leaked.Subnets[0], Address: r.Add(Address{}, Named("tf-acc-checkout-nat"))})
	r.Add(Endpoint{In: leaked.Placement, Service: "ecr.api"})

	shared := r.Network("shared-services")
	r.Add(Instance{In: shared.Placement}, Named("eks-node"))
	for i := range 40 {
		node := r.newID("i")
		r.Add(Interface{Description: "aws-K8S-" + node, Subnet: shared.Subnets[i%2], Groups: shared.Groups[:1]},
			Tagged("node.k8s.amazonaws.com/instance_id", node))
	}

	r.Add(Instance{In: r.Network("tf-acc-search").Placement}, Named("load-test"))
	r.Network("tf-acc-baseline", Tagged("keep", "true"))

	draining := r.Network("tf-acc-thumbnails")
	for _, subnet := range draining.Subnets {
		eni := LambdaInterface("tf-acc-resize", subnet, draining.Groups[0])
		eni.DrainsIn, eni.Leaks = 5*time.Second, true
		r.Add(eni)
	}

	vpc := r.VPC("tf-acc-chatbot")
	subnet, group := r.Subnet(vpc, Named("tf-acc-chatbot-private")), r.Group(vpc, "tf-acc-chatbot-model")
	r.Add(SageMakerInterface("tf-acc-chatbot-llm", subnet, group))
	r.Add(Stack{Name: "tf-acc-chatbot", Status: deleteFailed, Members: []string{vpc, subnet, group}})

	portal := r.Add(AppStreamStack{Name: "tf-acc-portal"})
	r.Add(Fleet{
		Name: "tf-acc-desktops", In: In(shared.Subnets[0], shared.Groups[1]),
		Stacks: []string{portal}, IgnoredDisassociations: 1,
	})
	return w
}
