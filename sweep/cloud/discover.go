package cloud

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	orgtypes "github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// The IAM actions of discovery.
var (
	RegionActions       = []string{"ec2:DescribeRegions"}
	OrganizationActions = []string{"organizations:DescribeOrganization", "organizations:ListAccountsForParent", "organizations:ListOrganizationalUnitsForParent"}
)

// alwaysEnabled matches the regions that need no opt-in, and those of the other partitions.
var alwaysEnabled = regexp.MustCompile(`^(us-|cn-|eusc-|ca-central-1$|sa-east-1$|eu-(west-[123]|central-1|north-1)$|ap-(south-1|northeast-[123]|southeast-[12])$)`)

// HomeAmong picks a region for STS that no account can have disabled.
func HomeAmong(regions []string) string {
	if i := slices.IndexFunc(regions, alwaysEnabled.MatchString); i >= 0 {
		return regions[i]
	}
	return "us-east-1"
}

// PartitionOf names the partition that regions are in.
func PartitionOf(regions []string) string {
	for prefix, partition := range map[string]string{"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc"} {
		if strings.HasPrefix(HomeAmong(regions), prefix) {
			return partition
		}
	}
	return "aws"
}

// EnabledRegions lists the regions that the account can use.
func (a *Account) EnabledRegions(ctx context.Context) ([]string, error) {
	out, err := ec2.NewFromConfig(a.home.Config).DescribeRegions(ctx, &ec2.DescribeRegionsInput{})
	if err != nil {
		return nil, Plain(err)
	}
	var names []string
	for _, region := range out.Regions {
		if aws.ToString(region.OptInStatus) != "not-opted-in" {
			names = append(names, aws.ToString(region.RegionName))
		}
	}
	slices.Sort(names)
	return names, nil
}

// Member is an account of an organization.
type Member struct{ ID, Name string }

// Members calls found for each active account in units, nested ones included, but for the management account.
func (a *Account) Members(ctx context.Context, units []string, found func(Member)) error {
	client := organizations.NewFromConfig(a.home.Config)
	described, err := client.DescribeOrganization(ctx, &organizations.DescribeOrganizationInput{})
	if err != nil {
		return Plain(err)
	}
	if described.Organization == nil {
		return ErrNoOrganization
	}
	seen := map[string]bool{aws.ToString(described.Organization.MasterAccountId): true}
	for queue := slices.Clone(units); len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if seen[parent] {
			continue
		}
		seen[parent] = true
		err := Pages(func(token *string) (*string, error) {
			out, err := client.ListAccountsForParent(ctx, &organizations.ListAccountsForParentInput{ParentId: &parent, NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, account := range out.Accounts {
				if id := aws.ToString(account.Id); account.State == orgtypes.AccountStateActive && !seen[id] {
					seen[id] = true
					found(Member{ID: id, Name: aws.ToString(account.Name)})
				}
			}
			return out.NextToken, nil
		})
		if err != nil {
			return Plain(err)
		}
		err = Pages(func(token *string) (*string, error) {
			out, err := client.ListOrganizationalUnitsForParent(ctx, &organizations.ListOrganizationalUnitsForParentInput{ParentId: &parent, NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, unit := range out.OrganizationalUnits {
				queue = append(queue, aws.ToString(unit.Id))
			}
			return out.NextToken, nil
		})
		if err != nil {
			return Plain(err)
		}
	}
	return nil
}
