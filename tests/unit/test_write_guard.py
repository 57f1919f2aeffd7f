"""Which addresses an exploration takes for a change to the site."""

import pytest

from tabwright.core.write_guard import writes

HOME = "https://shop.example/"


@pytest.mark.parametrize(
    "path",
    [
        "logout",
        "log-out",
        "account/SignOut",
        "users/sign_out",
        "item/3/delete",
        "deleteItem.php",
        "deleteitem.php",
        "removeFromCart",
        "remove-from-cart",
        "removefromcart",
        "user_delete",
        "deleteCartItem",
        "api/DeleteSavedSearch",
        "deleterow",
        "deleteproduct.php?id=1",
        "revoketoken",
        "?action=deletepage",
        "DELETE",
        "index.php?action=remove",
        "?logout",
    ],
)
def test_an_address_with_a_verb_of_change_is_a_write(path):
    assert writes(HOME, "GET", HOME + path, "", may_post=True)


@pytest.mark.parametrize(
    "path",
    [
        "search/remover",
        "search/stain-remover",
        "wiki/Destroyer",
        "wiki/DESTROYERS",
        "wiki/Destroyer_escort",
        "mail/deleted",
        "deleterious",
        "signoffs",
        "wiki/Destroy_All_Humans",
        "removed-items",
        "blog/how-to-delete-a-branch",
        "list?removeDuplicates=1",
        "search?q=delete",
    ],
)
def test_an_address_with_only_a_part_of_such_a_word_is_an_ordinary_link(path):
    assert not writes(HOME, "GET", HOME + path, "", may_post=True)
