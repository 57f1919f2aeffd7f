"""The size of each model, and the features whose direction is beyond question."""

from training.models import Design

RULE = Design(
    penalty=0.5,
    rising="""named named_around place_named link_on_data by_column by_label by_label_in_text
        label_marked by_own_label""",
    falling="""named_as_old off_topic named_elsewhere small_and_named_elsewhere position later_match
        later_item in_arrays cut after_space after_words before_space before_word marks_passed
        marks_inside marks_left cut_at_separator number_among_words later_number steps_within
        wrappers anchor_distance label_with_digits label_in_link about_the_site unseen slack
        other_attribute by_first_row matches drops cut_of_attribute cut_of_heading list_by_position
        by_unit first_match small_and_labelled_elsewhere""",
)
GUESS = Design(
    penalty=5,
    made_up=1,
    trees=150,
    rescale=True,
    rising="""fit fit_lead from_label from_linked_data from_microdata from_name from_list
        from_byline sources sources_lead metadata_sources named_around label_with_colon
        label_as_term label_in_cell only_h1 first_varying links_to_itself differs_on_siblings
        groups_joined font_size bold""",
    falling="""hidden in_furniture in_list named_as_old labelled_otherwise from_headline logo
        has_site_name of_minor_entity link_with_other_text nearer_rivals same_on_siblings
        one_of_groups like_named ends_in_year worded_as_old dearer_than_neighbour part_of_byline
        headline_as_other other_amount""",
)
COLUMN = Design(
    penalty=0.3,
    rising="strongest by_label by_class by_common_class by_unit by_role",
    falling="""unusable sparse constant in_parts box part_of_prose captioned_otherwise named_as_old
        not_a_list""",
)
VALUE = Design(
    penalty=1,
    rising="named log_odds best_rule share sources lead rival_as_taught rival_odd_shape",
    falling="""one_of_several against_label odd_shape opposed as_taught as_taught_and_opposed
        as_taught_by_one_source""",
)
REPAIR = Design(
    penalty=0.5,
    rising="""place more_places guess guess_chance by_rules rule_share is_old old_text
        old_distinctive""",
    falling="""rival_place number_out_of_place rival_guess_chance rival_rule_share old_text_in_place
        rules_read_other old_text_remains like_witness length_change no_longer_code""",
)
DESIGNS = {"rule": RULE, "column": COLUMN, "guess": GUESS, "value": VALUE, "repair": REPAIR}
