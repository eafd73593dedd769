"""The routes of raters, and of the researcher's pages that steer their work."""

from django.urls import path

from annotation.views import exclusion, joining, overview, rater_api, rater_pages, raters, rules

RATER = "rate/<uuid:rater_token>/"
RATING = "studies/<slug:study>/rating/"
BATCH = "studies/<slug:study>/batches/<int:batch>/"
RATERS = "studies/<slug:study>/raters/"
urlpatterns = [
    path("rate/", joining.rater_home, name="rater-home"),
    path("rate/join/<slug:invitation_secret>/", joining.join, name="join"),
    path("rate/return/<slug:rater_secret>/", joining.come_back, name="return"),
    path(RATER, rater_pages.rate, name="rate"),
    path(f"{RATER}guidelines/", rater_pages.guidelines, name="guidelines"),
    path(f"{RATER}practice/", rater_pages.practice, name="practice"),
    path(f"{RATER}about/", rater_pages.about_you, name="about-you"),
    path(f"api/{RATER}answers/", rater_api.AnswersView.as_view(), name="api-answers"),
    path(f"api/{RATER}history/", rater_api.HistoryView.as_view(), name="api-history"),
    path(RATING, overview.overview, name="rating"),
    path(f"{RATING}send/<int:survey>/", overview.send, name="send"),
    path(f"{BATCH}rules/", rules.rules_page, name="rules"),
    path(f"{BATCH}excluded/", exclusion.excluded_items, name="excluded-items"),
    path(f"{RATING}flags/", exclusion.flags, name="flags"),
    path(f"{RATING}items/<int:item>/exclusion/", exclusion.leave_out, name="leave-out"),
    path(RATERS, raters.rater_list, name="raters"),
    path(f"{RATERS}<int:rater>/", raters.rater_page, name="rater"),
    path(f"{RATERS}invitations/<int:invitation>/revoke/", raters.revoke, name="revoke"),
]
