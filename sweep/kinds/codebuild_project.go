package kinds

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/codebuild"
	"github.com/aws/aws-sdk-go-v2/service/codebuild/types"
	"github.com/samber/lo"

	"sweeper/sweep/cloud"
	"sweeper/sweep/resource"
)

const buildProject resource.Kind = "codebuild-project"

func init() {
	register(&kind{
		name: buildProject, role: resource.Holder, noun: "CodeBuild project", service: "codebuild",
		stackTypes: []string{"AWS::CodeBuild::Project"},
		clears:     []string{"codebuild", "delete-project", "--name"},
		holds:      network,
		reads:      []string{"codebuild:ListProjects", "codebuild:BatchGetProjects"},
		list:       listBuildProjects,
	})
}

func buildMark(subnet string, _ []string) mark { return mark{buildProject, subnet} }

func listBuildProjects(ctx context.Context, r *Region, _ selection) ([]*item, error) {
	api := codebuild.NewFromConfig(r.Config)
	var items []*item
	// A page of names is at most as long as a batch may be.
	err := cloud.Pages(func(token *string) (*string, error) {
		page, err := api.ListProjects(ctx, &codebuild.ListProjectsInput{NextToken: token})
		if err != nil || len(page.Projects) == 0 {
			return lo.FromPtr(page).NextToken, err
		}
		out, err := api.BatchGetProjects(ctx, &codebuild.BatchGetProjectsInput{Names: page.Projects})
		for _, project := range lo.FromPtr(out).Projects {
			it := newOwner(buildProject, project.Name, project.Arn, project.Created)
			it.Tags = tagMap(project.Tags, func(tag types.Tag) (*string, *string) { return tag.Key, tag.Value })
			placed := lo.FromPtr(project.VpcConfig)
			it.useNetwork(placed.Subnets, placed.SecurityGroupIds)
			for _, subnet := range placed.Subnets {
				it.claims = append(it.claims, buildMark(subnet, nil))
			}
			items = append(items, it)
		}
		return page.NextToken, err
	})
	return items, err
}
