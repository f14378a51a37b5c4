from shapewalk.tracking.linking import HINDSIGHT, News, Tracklet, in_hindsight


def test_readings_are_judged_by_what_is_believed_later():
    person, animal = Tracklet(None), Tracklet(None)
    frames = range(3 * HINDSIGHT)
    stream = (
        News({person: [n], animal: [-1]}, [], {animal if n < HINDSIGHT else person}) for n in frames
    )
    assert list(in_hindsight(stream)) == list(frames)
