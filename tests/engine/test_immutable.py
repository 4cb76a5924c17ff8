import pickle
from dataclasses import asdict, field, replace

from vmem.model.immutable import immutable


@immutable
class Login:
    name: str
    password: str = field(default="", repr=False)


@immutable
class Admin(Login):
    level: int = 0


def test_records_are_equal_by_type_and_values_and_work_as_dataclasses():
    admin = Admin("root", "secret", 1)
    assert len({admin, replace(admin), pickle.loads(pickle.dumps(admin))}) == 1
    assert admin != replace(admin, name="other")
    assert Login("root") != Admin("root")
    assert asdict(admin) == {"name": "root", "password": "secret", "level": 1}


def test_a_hidden_field_stays_out_of_the_repr():
    assert repr(Admin("root", "secret")) == "Admin(name='root', level=0)"
