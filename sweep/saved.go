package sweep

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sweeper/config"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

const (
	savedFormat = 1
	// maxSavedPlan is room for about a million resources.
	maxSavedPlan = 128 << 20
)

// SavedPlan is a plan kept for review. It is only a limit on what a later sweep may delete.
type SavedPlan struct {
	Format  int           `json:"sweeper_plan"`
	Made    time.Time     `json:"made"`
	Named   plan.Named    `json:"targets,omitzero"`
	Regions []savedRegion `json:"regions"`
}

type savedRegion struct {
	resource.Target
	Resources []resource.Key `json:"resources"`
}

// Save returns the file that holds all that r shows as going.
func (r *Result) Save() ([]byte, error) {
	saved, consent := SavedPlan{Format: savedFormat, Made: r.Started.UTC(), Named: r.Named, Regions: []savedRegion{}}, r.Consent()
	// A named target that is blocked must still be reported when the plan is applied.
	for _, region := range lo.Ternary(r.Named.IsEmpty(), nil, r.Regions) {
		consent[region.Target] = lo.Assign(consent[region.Target])
	}
	for _, target := range slices.SortedFunc(maps.Keys(consent), compareTargets) {
		saved.Regions = append(saved.Regions, savedRegion{target, slices.SortedFunc(maps.Keys(consent[target]), resource.Key.Compare)})
	}
	data, err := json.MarshalIndent(saved, "", " ")
	return append(data, '\n'), err
}

// ReadSavedPlan reads what Save wrote, as an editor may have saved it since.
func ReadSavedPlan(file io.Reader) (*SavedPlan, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSavedPlan+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSavedPlan {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxSavedPlan>>20)
	}
	var head struct {
		Format int `json:"sweeper_plan"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, fmt.Errorf("it is not a saved plan: %w", err)
	case head.Format > savedFormat:
		return nil, fmt.Errorf("it has format %d, from a newer Sweeper; make the plan again", head.Format)
	case head.Format != savedFormat:
		return nil, errors.New("it is not a saved plan; make one with `sweeper plan --out FILE`")
	}
	var saved SavedPlan
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&saved); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for _, region := range saved.Regions {
		if err := errors.Join(config.CheckAccountID(region.Account), config.CheckRegion(region.Region)); err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
	}
	return &saved, saved.Named.Check()
}

// Consent is never nil, so that an empty plan allows nothing.
func (s *SavedPlan) Consent() map[resource.Target]plan.Consent {
	consent := map[resource.Target]plan.Consent{}
	for _, region := range s.Regions {
		consent[region.Target] = lo.Assign(consent[region.Target], lo.SliceToMap(region.Resources, func(key resource.Key) (resource.Key, bool) { return key, true }))
	}
	return consent
}
