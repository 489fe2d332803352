//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/samber/lo"
	"github.com/stretchr/testify/require"
)

const shards = 4

// The pods that Kubernetes makes from the manifests run here as processes, against an organization in moto.
func TestCronJobSweepsEachAccountOnce(t *testing.T) {
	t.Parallel()
	manifests, err := filepath.Abs(filepath.Join(checkout, "deploy/kubernetes"))
	require.NoError(t, err)
	cluster := startCluster(t)
	cluster.run(t, "kubectl", "apply", "--validate=strict", "--warnings-as-errors", "--kustomize", manifests)
	require.Equal(t, "true", cluster.run(t, "kubectl", "get", "cronjob/sweep", "--output=jsonpath={.spec.suspend}"), "applying must delete nothing")

	tg := motoTarget(t, "us-east-1")
	unit, accounts := leakyOrganization(t, tg, 8)
	_, err = s3.NewFromConfig(tg.config).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("example-bucket")})
	require.NoError(t, err)
	config, err := os.ReadFile(filepath.Join(manifests, "sweeper.yaml"))
	require.NoError(t, err)
	pod := shell{dir: t.TempDir(), env: tg.env}
	pod.write(t, "sweeper.yaml", strings.NewReplacer("ou-ab12-cdef3456", unit, "[all]", "[us-east-1]").Replace(string(config))+"min_age: 1ms\n")

	// The sweep deletes only because the plan has left idle clocks in S3.
	for _, job := range []struct{ name, outcome string }{{"plan", "young"}, {"sweep", "deleted"}} {
		var seen []string
		for _, args := range podArguments(t, cluster, job.name) {
			for _, r := range pod.sweeper(t, args...) {
				require.Equal(t, job.outcome, r.Outcome, "%+v", r)
				if r.Kind == "vpc" {
					seen = append(seen, r.Account)
				}
			}
		}
		require.ElementsMatch(t, accounts, seen, job.name)
	}
}

// podArguments starts a job from a CronJob, and returns each pod's arguments as a node would expand them.
func podArguments(t *testing.T, cluster shell, name string) [][]string {
	type pod struct {
		Metadata struct{ Annotations map[string]string }
		Spec     struct {
			Containers []struct {
				Args []string
				Env  []struct {
					Name, Value string
					ValueFrom   struct{ FieldRef struct{ FieldPath string } }
				}
			}
		}
	}
	cluster.run(t, "kubectl", "create", "job", name, "--from=cronjob/"+name)
	var pods struct{ Items []pod }
	require.Eventually(t, func() bool {
		listed, err := cluster.command(t, "kubectl", "get", "pods", "--selector=job-name="+name, "--output=json").Output()
		return err == nil && json.Unmarshal(listed, &pods) == nil && len(pods.Items) == shards
	}, 2*time.Minute, time.Second, "the namespace's pod security level may have refused the pods")

	return lo.Map(pods.Items, func(p pod, _ int) []string {
		fields := lo.MapKeys(p.Metadata.Annotations, func(_, key string) string { return "metadata.annotations['" + key + "']" })
		container := p.Spec.Containers[0]
		args := strings.Join(container.Args, " ")
		for _, variable := range container.Env {
			args = strings.ReplaceAll(args, "$("+variable.Name+")", variable.Value+fields[variable.ValueFrom.FieldRef.FieldPath])
		}
		return strings.Fields(args)
	})
}

// leakyOrganization makes a unit whose accounts each hold one leaked VPC.
func leakyOrganization(t *testing.T, tg target, size int) (unit string, accounts []string) {
	ctx, api := t.Context(), organizations.NewFromConfig(tg.config)
	_, err := api.CreateOrganization(ctx, &organizations.CreateOrganizationInput{})
	require.NoError(t, err)
	roots, err := api.ListRoots(ctx, &organizations.ListRootsInput{})
	require.NoError(t, err)
	root := roots.Roots[0].Id
	tests, err := api.CreateOrganizationalUnit(ctx, &organizations.CreateOrganizationalUnitInput{ParentId: root, Name: new("tests")})
	require.NoError(t, err)

	for i := range size {
		name := fmt.Sprint("test-", i)
		account, err := api.CreateAccount(ctx, &organizations.CreateAccountInput{AccountName: &name, Email: new(name + "@example.invalid")})
		require.NoError(t, err)
		id := account.CreateAccountStatus.AccountId
		_, err = api.MoveAccount(ctx, &organizations.MoveAccountInput{AccountId: id, SourceParentId: root, DestinationParentId: tests.OrganizationalUnit.Id})
		require.NoError(t, err)

		member := tg.config.Copy()
		member.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(tg.config), "arn:aws:iam::"+*id+":role/Sweeper")
		_, err = ec2.NewFromConfig(member).CreateVpc(ctx, &ec2.CreateVpcInput{
			CidrBlock: new("10.0.0.0/16"), TagSpecifications: nameTag("vpc", "tf-acc-leak"),
		})
		require.NoError(t, err)
		accounts = append(accounts, *id)
	}
	return *tests.OrganizationalUnit.Id, accounts
}
