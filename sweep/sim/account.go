package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
)

// directory is what the world knows of accounts, apart from their resources.
type directory struct {
	management   string
	members      []Member
	units        []unit
	refusedRoles map[string]bool   // by account or role ARN
	externalIDs  map[string]string // by account
}

func newDirectory() directory {
	return directory{refusedRoles: map[string]bool{}, externalIDs: map[string]string{}}
}

// RefuseRole makes AssumeRole fail for one role ARN, or for every role of an account ID.
func (w *World) RefuseRole(accountOrARN string) {
	defer w.lock()()
	w.refusedRoles[accountOrARN] = true
}

// RequireExternalID makes an account's roles demand an external ID.
func (w *World) RequireExternalID(account, id string) {
	defer w.lock()()
	w.externalIDs[account] = id
}

// Disable makes this an opt-in region that the account has not opted into.
func (r *Region) Disable() {
	defer r.world.lock()()
	r.disabled = true
}

var stsOperations = operations{
	"GetCallerIdentity": {run: getCallerIdentity},
	"AssumeRole":        {run: assumeRole},
}

type wireIdentity struct {
	Account, Arn string
	User         string `xml:"UserId"`
}

func getCallerIdentity(q *request) (reply, error) {
	account := q.place.account
	return wireIdentity{account, "arn:aws:iam::" + account + ":user/simulated", AccessKey(account)}, nil
}

type wireSession struct {
	AccessKey string    `xml:"Credentials>AccessKeyId"`
	Secret    string    `xml:"Credentials>SecretAccessKey"`
	Token     string    `xml:"Credentials>SessionToken"`
	Expires   timestamp `xml:"Credentials>Expiration"`
	Role      string    `xml:"AssumedRoleUser>Arn"`
}

func assumeRole(q *request) (reply, error) {
	role := q.form.Get("RoleArn")
	parts := strings.SplitN(role, ":", 6)
	if len(parts) != 6 || !strings.HasPrefix(parts[5], "role/") {
		return nil, refuse("ValidationError", "%s is invalid", role)
	}
	w, account := q.world, parts[4]
	externalID, required := w.externalIDs[account]
	if w.refusedRoles[role] || w.refusedRoles[account] || required && externalID != q.form.Get("ExternalId") {
		return nil, refuse("AccessDenied", "User of %s is not authorized to perform: sts:AssumeRole on resource: %s", q.place.account, role)
	}
	session := "arn:aws:sts::" + account + ":assumed-" + parts[5] + "/" + q.form.Get("RoleSessionName")
	return wireSession{AccessKey(account), SecretKey, "simulated", timestamp(w.now.Add(time.Hour)), session}, nil
}

var regionOperations = operations{"DescribeRegions": {run: describeRegions}}

type wireRegion struct {
	Name  string `xml:"regionName"`
	OptIn string `xml:"optInStatus"`
}

// describeRegions lists the regions that the account has built or called.
func describeRegions(q *request) (reply, error) {
	regions := lo.FilterMap(q.world.regions, func(r *Region, _ int) (wireRegion, bool) {
		return wireRegion{r.Name, lo.Ternary(r.disabled, "not-opted-in", "opt-in-not-required")},
			r.Account == q.Account && (!r.disabled || q.form.Get("AllRegions") == "true")
	})
	slices.SortFunc(regions, func(a, b wireRegion) int { return strings.Compare(a.Name, b.Name) })
	return ec2Items("regionInfo", regions, ""), nil
}
