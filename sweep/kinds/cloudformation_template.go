package kinds

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"go.yaml.in/yaml/v3"
)

// declaration is what a template says of one resource.
type declaration struct {
	DeletionPolicy yaml.Node `yaml:"DeletionPolicy"`
	Properties     struct {
		Tags yaml.Node `yaml:"Tags"`
	} `yaml:"Properties"`
}

// readTemplate marks the members whose DeletionPolicy keeps them. Their status shows that only once the deletion has reached them.
func readTemplate(ctx context.Context, r *Region, it *item) error {
	out, err := cloudformation.NewFromConfig(r.Config).GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &it.ARN, TemplateStage: types.TemplateStageProcessed})
	if err != nil {
		return err
	}
	declared, err := declarations(aws.ToString(out.TemplateBody))
	if err != nil {
		it.guard("has a template that cannot be read, so what it retains is unknown")
	}
	for i := range it.stack.members {
		m := &it.stack.members[i]
		retains, known := declared[m.logicalID].retains()
		if !known && !m.retained {
			it.guard("works out the DeletionPolicy of %s with a function, so what a retry would delete is unknown", m.logicalID)
		}
		m.retained, m.tags = m.retained || retains, declared[m.logicalID].tags()
	}
	return nil
}

// declarations reads a JSON or YAML template.
func declarations(template string) (map[string]declaration, error) {
	var root yaml.Node
	var err error
	// YAML reads nearly all JSON, but not its tabs or every escape.
	if tree := any(nil); json.Unmarshal([]byte(template), &tree) == nil {
		err = root.Encode(tree)
	} else {
		err = yaml.Unmarshal([]byte(template), &root)
	}
	var parsed struct {
		Resources map[string]declaration `yaml:"Resources"`
	}
	if err == nil {
		err = root.Decode(&parsed)
	}
	return parsed.Resources, err
}

// retains cannot know a policy that is worked out by a function.
func (d declaration) retains() (retains, known bool) {
	policy := d.DeletionPolicy
	if policy.IsZero() {
		return false, true
	}
	return policy.Value != "Delete" && policy.Value != "Snapshot", policy.ShortTag() == "!!str"
}

// tags reads either form, a list of pairs or a map. A value that a function works out is empty.
func (d declaration) tags() map[string]string {
	var pairs []struct {
		Key   yaml.Node `yaml:"Key"`
		Value yaml.Node `yaml:"Value"`
	}
	var byKey map[string]yaml.Node
	// Whichever form it is not fails to decode, and stays empty.
	_, _ = d.Properties.Tags.Decode(&pairs), d.Properties.Tags.Decode(&byKey)
	tags := map[string]string{}
	for _, pair := range pairs {
		tags[pair.Key.Value] = pair.Value.Value
	}
	for key, value := range byKey {
		tags[key] = value.Value
	}
	return tags
}
