package config

import (
	"fmt"
	"regexp"
)

var (
	roleName = regexp.MustCompile(`^([\w+=,.@-]+/)*[\w+=,.@-]{1,64}$`)
	roleARN  = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/[!-~]+$`)
	unitID   = regexp.MustCompile(`^(r-[0-9a-z]{4,32}|ou-[0-9a-z]{4,32}-[0-9a-z]{8,32})$`)
)

func (b *builder) accounts(entries []accountEntry, defaultRegions []string) []Account {
	var accounts []Account
	ids := firstLines{}
	for i := range entries {
		entry := &entries[i]
		if b.require(entry.At, "id", entry.ID.given()) {
			b.add(entry.ID.At, CheckAccountID(entry.ID.Text))
			b.add(entry.ID.At, ids.claim(entry.ID))
		}
		account := Account{ID: entry.ID.Text, Name: entry.Name.Text, Regions: defaultRegions}
		account.Access = b.access(&entry.Access, account.ID)
		if entry.Regions != nil {
			account.Regions = b.regions(entry.Regions)
		}
		if account.Regions == nil {
			b.addf(entry.At, `"regions" is required, here or at the top level`)
		}
		accounts = append(accounts, account)
	}
	return accounts
}

func (b *builder) organization(entry *organizationEntry, regions []string) *Organization {
	if !entry.At.given() {
		return nil
	}
	b.require(entry.At, "units", entry.Units != nil)
	b.require(entry.At, "role", entry.Access.Role.given())
	if regions == nil {
		b.addf(entry.At, `"regions" is required at the top level`)
	}
	return &Organization{
		Units:   b.texts(entry.Units, checkUnit),
		Exclude: b.texts(entry.Exclude, CheckAccountID),
		Access:  b.access(&entry.Access, ""),
	}
}

// access reads the way into one account, or into many if account is empty.
func (b *builder) access(entry *accessEntry, account string) Access {
	if entry.Role.given() {
		b.add(entry.Role.At, checkRole(entry.Role.Text, account))
	} else if entry.ExternalID.given() {
		b.addf(entry.ExternalID.At, `has no effect without "role"`)
	}
	return Access{Role: entry.Role.Text, ExternalID: entry.ExternalID.Text, Profile: entry.Profile.Text}
}

func (b *builder) regions(values []scalar) []string {
	return b.texts(values, func(name string) error {
		switch {
		case name != AllRegions:
			return CheckRegion(name)
		case len(values) > 1:
			return fmt.Errorf("%q must be alone in the list; exclude_regions leaves some out", name)
		default:
			return nil
		}
	})
}

func checkRole(role, account string) error {
	switch arn := roleARN.FindStringSubmatch(role); {
	case roleName.MatchString(role):
		return nil
	case arn == nil:
		return fmt.Errorf("%q is neither the name nor the ARN of a role", role)
	case account == "":
		return fmt.Errorf("%q is the ARN of one account's role; give the role's name", role)
	case arn[1] != account:
		return fmt.Errorf("%q is a role of account %s, not of %q", role, arn[1], account)
	default:
		return nil
	}
}

func checkUnit(id string) error {
	if !unitID.MatchString(id) {
		return fmt.Errorf("%q is not the ID of a unit (ou-ab12-cdef3456) or a root (r-ab12)", id)
	}
	return nil
}
