import pytest

import anticip as ac


def test_the_car_gives_the_single_fault_posteriors_of_its_paper():
    car, parts = ac.examples.load("car"), ["Ignition", "Battery", "Radiator"]
    car.add("Two faults", ["no", "yes"], parents=parts, gate="k_of_n", k=2)
    beliefs = ac.infer(car, {"Starts": "no", "Water": "low", "Two faults": "no"})
    failed = [float(beliefs[part].sel(state="failed")) for part in parts]
    assert failed == pytest.approx([0.1616, 0.3266, 0.5118], abs=5e-5)


@pytest.mark.parametrize("name", ac.examples.names())
def test_each_load_is_a_fresh_model_that_says_where_it_comes_from(name):
    ac.examples.load(name).add("extra")
    assert "extra" not in ac.examples.load(name).nodes
    assert ac.examples.load(name).notes


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(ac.AnticipError, match="Did you mean 'car'"):
        ac.examples.load("cars")
