package sim

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
)

// RootUnit is the ID of the organization's root.
const RootUnit = "r-ab12"

// Member is an account of the organization. Unit is RootUnit and State is "ACTIVE" by default.
type Member struct{ ID, Name, Unit, State string }

type unit struct{ id, parent string }

// Organize creates the organization. Only its management account may list it.
func (w *World) Organize(management string) {
	w.AddMember(Member{ID: management, Name: "management"})
	defer w.lock()()
	w.management = management
}

// AddUnit adds an organizational unit under another, or under RootUnit.
func (w *World) AddUnit(id, parent string) {
	defer w.lock()()
	w.units = append(w.units, unit{id, cmp.Or(parent, RootUnit)})
}

// AddMember adds an account to the organization, or replaces the one with its ID.
func (w *World) AddMember(m Member) {
	defer w.lock()()
	m.Name, m.Unit, m.State = cmp.Or(m.Name, m.ID), cmp.Or(m.Unit, RootUnit), cmp.Or(m.State, "ACTIVE")
	w.members = append(slices.DeleteFunc(w.members, func(old Member) bool { return old.ID == m.ID }), m)
}

var organizationPages = pageSizes{least: 1, most: 20, usual: 20}

var organizationOperations = operations{
	"DescribeOrganization":             {run: describeOrganization},
	"ListAccounts":                     {run: listAccounts},
	"ListAccountsForParent":            {run: listAccounts},
	"ListOrganizationalUnitsForParent": {run: listUnits},
}

var errNoOrganization = refuse("AWSOrganizationsNotInUseException", "Your account is not a member of an organization.")

type wireOrganization struct {
	ID         string `json:"Id"`
	Management string `json:"MasterAccountId"`
}

func describeOrganization(q *request) (reply, error) {
	if !slices.ContainsFunc(q.world.members, func(m Member) bool { return m.ID == q.place.account }) {
		return nil, errNoOrganization
	}
	return struct{ Organization wireOrganization }{wireOrganization{"o-simulated0", q.world.management}}, nil
}

func (q *request) mayListOrganization() error {
	parent := cmp.Or(q.input.ParentID, RootUnit)
	switch {
	case q.world.management == "":
		return errNoOrganization
	case q.world.management != q.place.account:
		return refuse("AccessDeniedException", "You don't have permissions to access this resource.")
	case parent != RootUnit && !slices.ContainsFunc(q.world.units, func(u unit) bool { return u.id == parent }):
		return refuse("ParentNotFoundException", "We can't find a root or OU with the ParentId %s.", parent)
	}
	return nil
}

// wireEntry is an account or a unit.
type wireEntry struct {
	ID    string `json:"Id"`
	Name  string
	State string `json:",omitempty"`
}

type wireEntries struct {
	Accounts, OrganizationalUnits []wireEntry `json:",omitzero"`
	NextToken                     string      `json:",omitempty"`
}

func listAccounts(q *request) (reply, error) {
	if err := q.mayListOrganization(); err != nil {
		return nil, err
	}
	accounts, next, err := pageSlice(q, q.inputCursor(organizationPages),
		lo.FilterMap(q.world.members, func(m Member, _ int) (wireEntry, bool) {
			return wireEntry{m.ID, m.Name, m.State}, q.input.ParentID == "" || q.input.ParentID == m.Unit
		}))
	return wireEntries{Accounts: accounts, NextToken: next}, err
}

func listUnits(q *request) (reply, error) {
	if err := q.mayListOrganization(); err != nil {
		return nil, err
	}
	units, next, err := pageSlice(q, q.inputCursor(organizationPages),
		lo.FilterMap(q.world.units, func(u unit, _ int) (wireEntry, bool) {
			return wireEntry{ID: u.id, Name: u.id}, u.parent == q.input.ParentID
		}))
	return wireEntries{OrganizationalUnits: units, NextToken: next}, err
}
