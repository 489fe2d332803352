package kinds

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	taggingtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/samber/lo"

	"sweeper/sweep/resource"
)

// member is a resource that a stack has not deleted.
type member struct {
	stackType, logicalID, physicalID string
	retained                         bool
	// group is set on a security group rule.
	group string
	// tags are those that the template spells out.
	tags map[string]string
}

// kindOfStackType is the listed kind, if any, for a CloudFormation type.
var kindOfStackType = sync.OnceValue(func() map[string]resource.Kind {
	kinds := map[string]resource.Kind{}
	for name, k := range registry {
		for _, stackType := range k.stackTypes {
			kinds[stackType] = name
		}
	}
	return kinds
})

// stackMembers asks CloudFormation rather than trust tags, which it does not give to every type.
func stackMembers(ctx context.Context, r *Region, it *item) ([]member, error) {
	api := cloudformation.NewFromConfig(r.Config)
	read := func() ([]member, error) {
		found, err := collect(
			func(token *string) (*cloudformation.ListStackResourcesOutput, error) {
				return api.ListStackResources(ctx, &cloudformation.ListStackResourcesInput{StackName: &it.ARN, NextToken: token})
			},
			func(out *cloudformation.ListStackResourcesOutput) ([]types.StackResourceSummary, *string) {
				return out.StackResourceSummaries, out.NextToken
			},
			func(row types.StackResourceSummary) *member {
				if row.ResourceStatus == types.ResourceStatusDeleteComplete || aws.ToString(row.PhysicalResourceId) == "" {
					return nil
				}
				return &member{
					stackType: aws.ToString(row.ResourceType), logicalID: aws.ToString(row.LogicalResourceId),
					physicalID: *row.PhysicalResourceId, retained: row.ResourceStatus == types.ResourceStatusDeleteSkipped,
				}
			})
		if err == nil {
			err = traceRules(ctx, r, found)
		}
		return lo.FromSlicePtr(found), err
	}
	switch {
	case it.Status == string(types.StackStatusReviewInProgress):
		return nil, nil
	case strings.HasSuffix(it.Status, "_COMPLETE") && !it.stack.root.stack.failed:
		return once(r, it.stack.version, read)
	}
	return read()
}

// traceRules finds the group of each member that is a rule, since its ID does not say.
func traceRules(ctx context.Context, r *Region, members []*member) error {
	rules := lo.KeyBy(lo.Filter(members, func(m *member, _ int) bool { return strings.HasPrefix(m.physicalID, "sgr-") }), func(m *member) string { return m.physicalID })
	for ids := range slices.Chunk(lo.Keys(rules), filterValues) {
		described, err := describeRules(ctx, r, filter("security-group-rule-id", ids...))
		if err != nil {
			return err
		}
		for _, rule := range described {
			if m := rules[aws.ToString(rule.SecurityGroupRuleId)]; m != nil {
				m.group = aws.ToString(rule.GroupId)
			}
		}
	}
	return nil
}

// linkMembers makes each listed member go with the stack, or stay if the stack retains it.
func linkMembers(x *index, it *item) {
	root := it.stack.root
	for _, m := range it.stack.members {
		kind := kindOfStackType()[m.stackType]
		if kind == "" {
			tieUnlisted(x, it, m)
			continue
		}
		if root.stack.failed && !m.retained && !slices.Contains(root.Needs, kind) {
			root.Needs = append(root.Needs, kind)
		}
		for _, owned := range x.called(kind, m.physicalID) {
			// A group's name is unique only within its VPC.
			if kind != resource.Group || owned.ID == m.physicalID || owned.Tags[stackIDTag] == it.ARN {
				own(it, owned, m.retained)
			}
			// The retry must not take a gateway from under a table that stays, nor a table or an ACL from under what it serves.
			for _, table := range x.routingTo(owned) {
				owned.HeldBy = addRefs(owned.HeldBy, routeTable, table.ID)
			}
			for _, served := range x.servedBy(owned) {
				owned.HeldBy = addRefs(owned.HeldBy, served.Kind, served.ID)
			}
		}
	}
	// A live stack may have made more than it lists: it is still at work, or its tags were passed on.
	if !root.stack.failed {
		for _, tagged := range x.taggedFor(it.ARN) {
			if tagged.GoesWith.IsZero() && tagged != it {
				tagged.HeldBy = addRefs(tagged.HeldBy, stack, it.ID)
			}
		}
	}
}

func own(owner, owned *item, retained bool) {
	root := owner.stack.root
	switch {
	case owned == owner:
	case retained || owner.Guard.Retained:
		owned.Guard = resource.Guard{Why: "is retained by stack " + owner.ID, Retained: true}
		owned.HeldBy = addRefs(owned.HeldBy, stack, root.ID)
		if owned.GoesWith == owner.Ref || owned.GoesWith == root.Ref {
			owned.GoesWith = resource.Ref{}
		}
	case owned.GoesWith.IsZero() && !owned.Guard.Retained, owned.Kind == stack && owned.GoesWith == root.Ref:
		owned.GoesWith = owner.Ref
	case owned.GoesWith != owner.Ref:
		// Two stacks list it, so each would delete what the other has.
		owned.HeldBy = addRefs(owned.HeldBy, stack, owner.ID)
		owner.HeldBy = addRefs(owner.HeldBy, owned.Kind, owned.ID)
	}
}

// readRetry learns all that a retry of a failed root stack would delete, and what it would leave.
func readRetry(ctx context.Context, r *Region, root *item) error {
	// Only a stack that is asked for by name says whether it is protected.
	described, err := describeStacks(ctx, r, &root.ARN)
	if err != nil {
		return err
	}
	if current := lo.FirstOrEmpty(described); current == nil || current.Status != root.Status {
		root.doubt()
	} else if current.Guard.Permanent {
		root.protect(current.Guard.Why)
	}
	if err := each(ctx, root.stack.family, func(ctx context.Context, it *item) error { return readTemplate(ctx, r, it) }); err != nil {
		return err
	}
	retainNested(root)
	return each(ctx, root.stack.family, func(ctx context.Context, it *item) error { return readCargo(ctx, r, it) })
}

// retainNested retains every member of a nested stack that is itself retained.
func retainNested(parent *item) {
	for _, m := range parent.stack.members {
		for _, nested := range parent.stack.root.stack.family {
			if nested.ARN != m.physicalID || nested == parent {
				continue
			}
			for i := range nested.stack.members {
				nested.stack.members[i].retained = nested.stack.members[i].retained || m.retained
			}
			retainNested(nested)
		}
	}
}

// readCargo lists the members of types that Sweeper does not list, with their tags, so that protect can see them.
// The tagging API leaves out some types, such as IAM roles, which have only their template's tags.
func readCargo(ctx context.Context, r *Region, it *item) error {
	unlisted := lo.Filter(it.stack.members, func(m member, _ int) bool { return !m.retained && kindOfStackType()[m.stackType] == "" })
	if len(unlisted) == 0 {
		return nil
	}
	api := tagging.NewFromConfig(r.Config)
	tagSets, err := collect(
		func(token *string) (*tagging.GetResourcesOutput, error) {
			return api.GetResources(ctx, &tagging.GetResourcesInput{
				TagFilters: []taggingtypes.TagFilter{{Key: aws.String(stackIDTag), Values: []string{it.ARN}}}, PaginationToken: token,
			})
		},
		func(out *tagging.GetResourcesOutput) ([]taggingtypes.ResourceTagMapping, *string) {
			return out.ResourceTagMappingList, out.PaginationToken
		},
		func(row taggingtypes.ResourceTagMapping) *map[string]string {
			return lo.ToPtr(tagMap(row.Tags, func(tag taggingtypes.Tag) (*string, *string) { return tag.Key, tag.Value }))
		})
	byLogicalID := lo.GroupBy(lo.FromSlicePtr(tagSets), func(tags map[string]string) string { return tags[logicalIDTag] })
	for _, m := range unlisted {
		cargo := &resource.Resource{Name: m.physicalID, Tags: lo.Assign(m.tags, lo.Assign(byLogicalID[m.logicalID]...)), GoesWith: it.Ref}
		cargo.Kind, cargo.ID, cargo.Serial = resource.Kind(m.stackType), m.physicalID, it.ARN+" "+m.logicalID
		it.cargo = append(it.cargo, cargo)
	}
	return err
}
